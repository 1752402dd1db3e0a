import fs from 'node:fs/promises';
import path from 'node:path';
import type { Session } from '../../model/result';
import { unique } from '../../system/collections';
import { isMissing } from '../../system/errors';
import { countOf, formatBytes } from '../../system/text';
import { readCatalog, topLevel } from '../catalog/catalog';
import type { LiveEntry } from '../catalog/entry';
import { measureWhole } from '../catalog/footprints';
import { readLeftovers } from '../catalog/leftovers';
import { applyFilter, assertKnownAgent, newestFirst, type Scope } from '../catalog/select';
import type { Context } from '../context';

const DEFAULT_DAYS = 90;
const MOST_LARGEST = 20;
const LARGE_BYTES = 10_000_000;

export const GROUP_IDS = [
  'empty',
  'leftovers',
  'backups',
  'project-gone',
  'old',
  'largest',
] as const;
export type GroupId = (typeof GROUP_IDS)[number];

export interface SuggestRequest extends Scope {
  olderThanDays?: number;
}

export interface SuggestedGroup {
  id: GroupId;
  title: string;
  explanation: string;
  /** It holds no conversation that an agent still lists, and so starts out chosen. */
  preselected: boolean;
  /** Their sizes are those of all their files. A session can be in several groups. */
  sessions: Session[];
}

export interface Suggestions {
  groups: SuggestedGroup[];
  olderThanDays: number;
  /** How many sessions would have been suggested, but for this. */
  spared: { pinned: number; inUse: number };
  warnings: string[];
}

export async function suggestTidying(
  context: Context,
  request: SuggestRequest,
): Promise<Suggestions> {
  assertKnownAgent(context, request);
  const { olderThanDays = DEFAULT_DAYS, ...scope } = request;
  const now = context.env.now();
  const catalog = await readCatalog(context, scope.agent === undefined ? undefined : [scope.agent]);
  const live = newestFirst(applyFilter(topLevel(catalog), scope, now));
  const leftovers = newestFirst(applyFilter(await readLeftovers(context, catalog), scope, now));
  await measureWhole(context, catalog, live);
  const gone = await goneFolders(live);

  const candidates: Record<GroupId, [title: string, explanation: string, entries: LiveEntry[]]> = {
    empty: [
      'Empty sessions',
      'Nothing was said in them.',
      live.filter(({ stored }) => stored.empty),
    ],
    leftovers: [
      'Leftovers',
      'Files, prompts and rows of sessions that no longer exist.',
      leftovers.filter((entry) => !entry.leftovers?.isBackup),
    ],
    backups: [
      'In .bak folders',
      'Another tool deleted them. From the trash they can be restored or purged.',
      leftovers.filter((entry) => entry.leftovers?.isBackup),
    ],
    'project-gone': [
      'Project folder gone',
      'The folder was removed or moved, or is on a disk that is not here.',
      live.filter(({ session }) => session.cwd !== null && gone.has(session.cwd)),
    ],
    old: [
      `Older than ${countOf(olderThanDays, 'day')}`,
      'Not used since.',
      applyFilter(live, { olderThanDays }, now),
    ],
    largest: [
      'Largest',
      `Up to ${MOST_LARGEST} of ${formatBytes(LARGE_BYTES)} or more.`,
      live
        .filter(({ session }) => session.bytes >= LARGE_BYTES)
        .sort((one, other) => other.session.bytes - one.session.bytes)
        .slice(0, MOST_LARGEST),
    ],
  };
  const isFree = ({ session, inUse }: LiveEntry): boolean => !session.pinned && !inUse;
  const spared = unique(Object.values(candidates).flatMap(([, , entries]) => entries)).filter(
    (entry) => !isFree(entry),
  );
  const pinned = spared.filter(({ session }) => session.pinned).length;
  return {
    groups: GROUP_IDS.map((id) => {
      const [title, explanation, entries] = candidates[id];
      const sessions = entries.filter(isFree).map(({ session }) => session);
      return {
        id,
        title,
        explanation,
        preselected: id === 'empty' || id === 'leftovers',
        sessions,
      };
    }),
    olderThanDays,
    spared: { pinned, inUse: spared.length - pinned },
    warnings: [...context.warnings],
  };
}

/** Only paths of this system that are known to be missing: another's, or a refused one, may well exist. */
async function goneFolders(entries: readonly LiveEntry[]): Promise<Set<string>> {
  const gone = new Set<string>();
  for (const cwd of unique(entries.flatMap(({ session }) => session.cwd ?? []))) {
    if (path.isAbsolute(cwd) && (await fs.stat(cwd).then(() => false, isMissing))) gone.add(cwd);
  }
  return gone;
}
