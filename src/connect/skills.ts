import path from 'node:path';
import { unlessMissing } from '../system/errors';
import { makeFolder } from '../system/files';
import { fs } from '../system/fs';
import { instructionsOf, SLASH_COMMANDS, type SlashCommand } from '../tools/slash-commands';

/** Tells our files from a person's own skill of the same name, which is never touched. */
const MARK = '<!-- Installed by Session Registry. Remove this line to keep your own changes. -->';

export interface Skill {
  file: string;
  text: string;
  standing: 'absent' | 'ours' | 'theirs';
}

function skillText(command: SlashCommand): string {
  const header = [`name: ${command.name}`, `description: ${JSON.stringify(command.description)}`];
  return ['---', ...header, '---', MARK, '', instructionsOf(command)].join('\n');
}

export function skillsIn(clientFolder: string): Promise<Skill[]> {
  return Promise.all(
    SLASH_COMMANDS.map(async (command): Promise<Skill> => {
      const file = path.join(clientFolder, 'skills', command.name, 'SKILL.md');
      const present = await unlessMissing(fs.readFile(file, 'utf8'));
      const standing =
        present === undefined ? 'absent' : present.includes(MARK) ? 'ours' : 'theirs';
      return { file, text: skillText(command), standing };
    }),
  );
}

export async function installSkills(clientFolder: string): Promise<void> {
  for (const { file, text, standing } of await skillsIn(clientFolder)) {
    if (standing === 'theirs') continue;
    await makeFolder(path.dirname(file));
    await fs.writeFile(file, text);
  }
}

export async function removeSkills(clientFolder: string): Promise<void> {
  for (const { file, standing } of await skillsIn(clientFolder)) {
    if (standing !== 'ours') continue;
    await fs.unlink(file);
    if ((await fs.readdir(path.dirname(file))).length === 0) await fs.rmdir(path.dirname(file));
  }
}
