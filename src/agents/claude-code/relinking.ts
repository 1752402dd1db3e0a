import path from 'node:path';
import type { FolderMove, MovingParts, Relinker, Step } from '../../model/moving';
import type { PartOf } from '../../model/part';
import { groupBy, memoize, unique } from '../../system/collections';
import { namesIn } from '../../system/files';
import { fs } from '../../system/fs';
import { FileEnds } from '../../system/jsonl-window';
import { appending, movingMemory, type Replacement } from '../kit/moving';
import { DESKTOP_NAME } from './desktop';
import type { ClaudeSession } from './list';
import { wholeFolderNameOf } from './places';
import { isRecord } from './sidebar';
import { readTranscript } from './transcript';

// The picker and `--continue` look in the folder that is named after the project.

const ID_LENGTH = 36;

/** Claude Code's own record of a move. The messages keep the folder that they were sent in. */
function markOf(sessionId: string, relocatedCwd: string | undefined): object {
  return { type: 'relocated', sessionId, relocatedCwd };
}

export async function marking(file: string, sessionId: string, to: string): Promise<Replacement[]> {
  const { size } = await fs.stat(file);
  if (size === 0 || readTranscript(file, size, sessionId).cwd === to) return [];
  return appending(file, [markOf(sessionId, to)]);
}

/** To move straight back is to take the last mark off again. */
function unmarking(
  { location, sessionId, bytes, facts }: ClaudeSession,
  to: string,
): Replacement[] {
  const from = Buffer.from(`${JSON.stringify(markOf(sessionId, facts.cwd))}\n`);
  const offset = bytes - from.length;
  using ends = new FileEnds(location, bytes);
  const isLast = offset > 0 && ends.tail(from.length).bytes.subarray(-from.length).equals(from);
  if (!isLast || readTranscript(location, offset, sessionId).cwd !== to) return [];
  return [{ does: 'replace', path: location, offset, from, to: Buffer.alloc(0) }];
}

function folderFor({ location, store }: ClaudeSession, project: string): string {
  const present = path.dirname(location);
  if (path.basename(present) === store.env.variables.CLAUDE_CODE_PROJECT_DIR_NAME) return present;
  return path.join(path.dirname(present), wholeFolderNameOf(project));
}

export function relinker(move: FolderMove): Relinker<ClaudeSession> {
  const namesById = memoize(async (folder: string) =>
    groupBy(await namesIn(folder), (name) => name.slice(0, ID_LENGTH)),
  );
  return {
    async session(session, parts, to) {
      const { sessionId, location, store, cwd } = session;
      const [former, folder] = [path.dirname(location), folderFor(session, to)];
      const target = path.join(folder, path.basename(location));
      // Its folder moves whole, also where a fork shares some of it.
      const named = (await namesById(former)).get(sessionId) ?? [];
      const files = unique([
        ...named.map((name) => path.join(former, name)),
        ...parts.owned.map((part) => part.path).filter((file) => path.dirname(file) === former),
      ]).filter((file) => file !== location);
      const undone = folder === former ? [] : unmarking(session, to);
      const mark = undone.length > 0 ? undone : await marking(location, sessionId, to);
      const why = `${DESKTOP_NAME}'s sidebar entry still names the old folder.`;
      return {
        steps: [
          ...recordSteps(parts, { location, target, cwd: cwd ?? '', to }),
          ...[...files, location].map((file): Step => ({
            does: 'move',
            path: file,
            to: path.join(folder, path.basename(file)),
          })),
          ...mark.map((step) => ({ ...step, path: target })),
        ],
        left: parts.all.flatMap(({ path: file }) =>
          isRecord(store.env, file) ? { path: file, why } : [],
        ),
      };
    },
    project: (moving, staying) =>
      movingMemory(move, moving, staying, wholeFolderNameOf, (file) =>
        path.resolve(file, '..', '..'),
      ),
  };
}

function recordSteps(
  { lines, entries }: MovingParts,
  { location, target, cwd, to }: Record<'location' | 'target' | 'cwd' | 'to', string>,
): Step[] {
  // The up arrow recalls the prompts whose `project` is the present folder.
  const prompts = lines.map((part): Step => ({
    does: 'set-path',
    part,
    field: 'project',
    from: cwd,
    to,
  }));
  return [...prompts, ...entries.flatMap(indexSteps)];

  function indexSteps(index: PartOf<'entries'>): Step[] {
    const file = path.join(path.dirname(target), path.basename(index.path));
    return [
      { does: 'set-path', part: index, field: 'projectPath', from: cwd, to },
      { does: 'set-path', part: index, field: 'fullPath', from: location, to: target },
      { does: 'move-entries', part: index, to: file, empty: '{"version":1,"entries":[]}' },
    ];
  }
}
