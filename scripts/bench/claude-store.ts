import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { jsonl, write } from '../../test/support/files';
import type { TestHome } from '../../test/support/home';

const PROJECTS = 40;
const KB = 1000;
const HISTORY_LINES = 50_000;
/** These stand near the end of one session in a hundred. */
export const NEEDLE = 'Stale Ledger';
export const FOREIGN_NEEDLE = 'Устаревший журнал';

export interface Generated {
  id: string;
  title: string;
  cwd: string;
  transcript: string;
}

/** 70% of 20 KB, 25% of 250 KB and 5% of 1 MB, in every project. */
export function usualSize(index: number): number {
  const rank = (index + Math.floor(index / PROJECTS)) % 20;
  return rank < 14 ? 20 * KB : rank < 19 ? 250 * KB : 1000 * KB;
}

export function uuidOf(seed: string): string {
  const hex = createHash('md5').update(seed).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');
}

/** Real source code, so that a search meets the letters and the escapes that tool output has. */
export function sampleText(): string {
  const folder = path.join(__dirname, '..', '..', 'src');
  const files = fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'));
  return files
    .sort()
    .map((name) => fs.readFileSync(path.join(folder, name), 'utf8'))
    .join('');
}

/** A tenth have a custom title, six tenths an AI title, and the rest only a first prompt. */
export function generateClaudeStore(
  home: TestHome,
  count: number,
  sizeOf: (index: number) => number,
): Generated[] {
  const text = sampleText();
  const sessions = Array.from({ length: count }, (_, index): Generated => {
    const id = uuidOf(`session ${index}`);
    const cwd = home.path('projects', `project-${index % PROJECTS}`);
    const time = Date.now() - index * 30_000;
    let turns = 0;
    const message = (type: string, content: unknown): string =>
      jsonl([
        {
          parentUuid: turns === 0 ? null : uuidOf(`${id} ${turns}`),
          isSidechain: false,
          type,
          message: { role: type, content },
          uuid: uuidOf(`${id} ${++turns}`),
          timestamp: new Date(time + turns).toISOString(),
          entrypoint: 'cli',
          cwd,
          sessionId: id,
          version: '2.1.358',
          gitBranch: 'main',
        },
      ]);
    const prompt = `Look into problem ${index}`;
    const size = sizeOf(index);
    let lines = jsonl([{ type: 'mode', mode: 'normal', sessionId: id }]) + message('user', prompt);
    while (lines.length < size - 2 * KB) {
      const start = (index * 7919 + turns * 104_729) % (text.length - 8 * KB);
      const output = text.slice(start, start + Math.min(6 * KB, size - lines.length - 2 * KB));
      lines += message('assistant', [
        { type: 'tool_use', id: `t${turns}`, name: 'Read', input: { file_path: 'a.ts' } },
      ]);
      lines += message('user', [
        { type: 'tool_result', tool_use_id: `t${turns - 1}`, content: output },
      ]);
    }
    lines += message('assistant', [
      {
        type: 'text',
        text: index % 100 === 3 ? `It is the ${NEEDLE}: ${FOREIGN_NEEDLE}.` : 'Done.',
      },
    ]);
    const kind = index % 10;
    const title = kind === 0 ? `Named ${index}` : kind < 7 ? `Problem ${index}` : prompt;
    if (kind === 0) lines += jsonl([{ type: 'custom-title', customTitle: title, sessionId: id }]);
    else if (kind < 7) lines += jsonl([{ type: 'ai-title', aiTitle: title, sessionId: id }]);
    const transcript = home.path(
      '.claude',
      'projects',
      cwd.replace(/[^A-Za-z0-9]/g, '-'),
      `${id}.jsonl`,
    );
    return { id, title, cwd, transcript: write(transcript, lines) };
  });
  const history = Array.from({ length: HISTORY_LINES }, (_, line) => {
    const { id, cwd } = sessions[line % count];
    return {
      display: `Prompt ${line}`,
      pastedContents: {},
      timestamp: 1.7e12 + line,
      project: cwd,
      sessionId: id,
    };
  });
  write(home.path('.claude', 'history.jsonl'), jsonl(history));
  return sessions;
}
