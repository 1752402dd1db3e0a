import path from 'node:path';
import { Immovable, type Carrying, type Relinker, type Step } from '../../model/moving';
import { entryAt } from '../../system/files';
import { fs } from '../../system/fs';
import { namesBelow } from '../../system/moved-paths';
import { parentsOf } from '../../system/paths';
import type { Store } from '../kit/description';
import { ownFile, sharedFile } from '../kit/footprints';
import { pathAt, replacingStart, type Replacement } from '../kit/moving';
import { sessionStoreRows } from '../kit/session-store';
import type { CopilotSession } from './list';
import { databaseOf, inEachTwin, stateOf, workspaceOf } from './places';
import { MARKER } from './tool-output';

// The picker goes by `workspace.yaml`, and the model's search of past sessions by the database.

const LARGEST_WORKSPACE = 4 * 1024 * 1024;
const TOOL_OUTPUT = new RegExp(String.raw`^\d+${MARKER}[\w-]+\.txt$`);

/** `undefined` if the session has no such file that can be read. */
async function workspaceFor(location: string, cwd: string): Promise<Replacement[] | undefined> {
  const file = workspaceOf(location);
  const stats = await entryAt(file);
  if (!stats?.isFile() || stats.size > LARGEST_WORKSPACE) return undefined;
  const bytes = await fs.readFile(file);
  const { parseDocument } = await import('yaml');
  const document = parseDocument(bytes.toString('utf8'), { schema: 'failsafe' });
  const [former, root] = [document.get('cwd'), document.get('git_root')];
  if (document.errors.length > 0 || typeof former !== 'string') return undefined;
  if (former === cwd) return [];
  document.set('cwd', cwd);
  if (typeof root === 'string') document.set('git_root', rootAfterMove(root, former, cwd));
  return replacingStart(file, bytes, document.toString({ lineWidth: 0 }));
}

/** As far above the new folder as it was above the old one, unless the move was within it. */
function rootAfterMove(root: string, from: string, to: string): string {
  const depth = namesBelow(root, from)?.length;
  if (depth === undefined || (depth > 0 && namesBelow(root, to))) return root;
  return [to, ...parentsOf(to)][depth] ?? root;
}

export function relinker(): Relinker<CopilotSession> {
  return {
    async session({ sessionId: id, location, store }, _parts, cwd) {
      const workspace = await workspaceFor(location, cwd);
      if (!workspace)
        throw new Immovable(
          `It has no workspace.yaml that can be read. In the new folder, run: copilot --resume=${id}`,
        );
      const rows = inEachTwin(store, databaseOf).map((file): Step => ({
        does: 'update',
        path: file,
        table: 'sessions',
        set: { cwd },
        where: { id },
      }));
      return { steps: [...workspace, ...rows] };
    },
  };
}

export function carrying([{ folder, env }]: readonly [Store, ...Store[]]): Carrying {
  return {
    placeOf(file, location) {
      if (path.dirname(file) === path.dirname(location)) return `sessions/${path.basename(file)}`;
      if (path.basename(file) === path.basename(databaseOf(''))) return 'database';
      return `temp/${path.basename(file)}`;
    },
    landings: () => (carried, project) => ({
      partAt(place) {
        const id = carried.sessionId;
        if (place === 'database') return sessionStoreRows(databaseOf(folder), id);
        const isOwn = (name: string): boolean => name === id || name === `${id}.jsonl`;
        const own = pathAt(place, ['sessions', stateOf(folder)], isOwn);
        const output = pathAt(place, ['temp', env.tmpdir], (name) => TOOL_OUTPUT.test(name));
        return own ? ownFile(own) : output ? sharedFile(output) : undefined;
      },
      omits: (name) => /^inuse\.\d+\./.test(name),
      async adapt({ location, locate }) {
        if (path.dirname(location) !== stateOf(folder)) throw new Error('it has no transcript');
        if (project === null) return {};
        return {
          steps: await workspaceFor(locate(location) ?? '', project),
          row: (table, row) => (table === 'sessions' ? { ...row, cwd: project } : row),
        };
      },
    }),
  };
}
