import path from 'node:path';
import { existingFolder } from '../core/move/folders';
import type { MissingProject } from '../core/move/unpack-plan';
import { RegistryError } from '../core/outcomes';
import { expandHome, resolveProject } from '../system/environment';
import { known } from '../system/look';
import { followMoves } from '../system/moved-paths';
import { oneLine } from '../system/text';
import { change } from './change';
import { withProgress } from './progress';
import { askForLine } from './prompt';
import { refsOf } from './selection';
import type { Command, Surroundings } from './surroundings';

/** One that a session recorded. It may be a bare name, or a path of another system. */
function oldFolder({ env }: Surroundings, value: string): string {
  return /^\/(?!\/)/.test(value) ? value : resolveProject(env, value, () => process.cwd());
}

function localPath({ env }: Surroundings, value: string): string {
  return path.resolve(expandHome(env, value));
}

export const relink: Command = (surroundings, [from = '', to = ''], flags) => {
  const { agent, dryRun } = flags;
  const folders = { from: oldFolder(surroundings, from), to: localPath(surroundings, to) };
  return change(surroundings, flags, (controls) =>
    surroundings.registry.relink({ ...folders, agent, dryRun, caller: {} }, controls),
  );
};

export const pack: Command = async (surroundings, ids, flags) => {
  const request = { select: refsOf(ids, flags), to: flags.output ?? '', dryRun: flags.dryRun };
  const notes: string[] = [];
  const report = await change(surroundings, flags, async (controls) => {
    const result = await surroundings.registry.pack(request, controls);
    if (result.outcomes.some(({ outcome }) => outcome === 'packed'))
      notes.push(`Wrote ${path.resolve(request.to)}. A purge does not remove this copy.`);
    return result;
  });
  return { ...report, notes: [...notes, ...(report.notes ?? [])] };
};

export const unpack: Command = async (surroundings, [given = ''], flags) => {
  const { registry, terminal } = surroundings;
  const file = localPath(surroundings, given);
  const map = (flags.map ?? []).map(([from, to]): [string, string] => [
    oldFolder(surroundings, from),
    localPath(surroundings, to),
  ]);
  if (!flags.yes && terminal.input.isTTY && terminal.errors.isTTY) {
    const { missing } = await withProgress(terminal, () => registry.inspectPack(file));
    for (const project of missing.filter(({ folder }) => !followMoves(map, folder))) {
      const folder = await askWhere(surroundings, project);
      if (folder) map.push([project.folder, folder]);
    }
  }
  return change(surroundings, flags, (controls) =>
    registry.unpack({ file, map, dryRun: flags.dryRun }, controls),
  );
};

async function askWhere(
  surroundings: Surroundings,
  { folder, suggestion }: MissingProject,
): Promise<string | undefined> {
  const { terminal } = surroundings;
  const ifEmpty = suggestion ?? 'decide later';
  for (;;) {
    const answer = await askForLine(
      terminal,
      `${oneLine(`Where is ${folder} now? [${ifEmpty}]`)} `,
    );
    if (answer === undefined) throw new RegistryError('session/cancelled', 'Nothing was unpacked.');
    if (answer.trim() === '') return undefined;
    const found = await known(() => existingFolder(localPath(surroundings, answer.trim())));
    if (found.is === 'yes') return found.value;
    terminal.errors.write(`${oneLine(found.reason)}\n`);
  }
}
