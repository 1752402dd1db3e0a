import type { Session } from '../../model/result';
import { groupBy, unique } from '../../system/collections';
import { countOf, formatBytes } from '../../system/text';
import { gapIn } from '../catalog/catalog';
import { isPinned, type LiveEntry } from '../catalog/entry';
import { applyFilter, type Scope } from '../catalog/select';
import type { Context } from '../context';
import { provenEmpty, provenHomeless } from './proofs';
import { LARGE_BYTES, survey, type Survey } from './survey';

const DEFAULT_DAYS = 90;
const MOST_LARGEST = 20;

export const GROUP_IDS = [
  'empty',
  'leftovers',
  'prompts',
  'backups',
  'project-gone',
  'old',
  'largest',
] as const;
export type GroupId = (typeof GROUP_IDS)[number];

export interface SuggestRequest extends Scope {
  /** What counts as old. */
  olderThanDays?: number;
  /** Every group is to hold only what is old. */
  onlyOld?: boolean;
}

export interface SuggestedGroup {
  id: GroupId;
  title: string;
  explanation: string;
  /** It holds nothing that anyone may miss, and so starts out chosen. */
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
  { olderThanDays, onlyOld, ...scope }: SuggestRequest,
): Promise<Suggestions> {
  const filter = onlyOld ? { ...scope, olderThanDays } : scope;
  return suggestFrom(context, await survey(context, filter), olderThanDays);
}

export async function suggestFrom(
  context: Context,
  { catalog, live: listed, leftovers, footprints }: Survey,
  olderThanDays = DEFAULT_DAYS,
): Promise<Suggestions> {
  const now = context.env.now();
  // Where something cannot be seen, a subagent's parent may be.
  const live = listed.filter(
    ({ agent, stored }) =>
      !stored.isUnidentified && (!stored.parentId || !gapIn(catalog, agent.id, 'link')),
  );
  const remains = groupBy(leftovers, kindOfRemains);

  const candidates: Record<GroupId, [title: string, explanation: string, entries: LiveEntry[]]> = {
    empty: ['Empty sessions', 'Nothing was said in them.', await provenEmpty(live, footprints)],
    leftovers: [
      'Leftovers',
      'Files and rows of sessions that no longer exist.',
      remains.get('leftovers') ?? [],
    ],
    prompts: [
      'Prompts without a session',
      'The session is gone, perhaps unasked, and these are all that remains of it.',
      remains.get('prompts') ?? [],
    ],
    backups: [
      'In .bak folders',
      'Another tool deleted them. From the trash they can be restored or purged.',
      remains.get('backups') ?? [],
    ],
    'project-gone': [
      'Project folder gone',
      'The folder was removed or moved. If it was moved, relink its sessions instead.',
      await provenHomeless(context, live),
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
  const isFree = (entry: LiveEntry): boolean => !isPinned(entry) && !entry.inUse;
  const spared = unique(Object.values(candidates).flatMap(([, , entries]) => entries)).filter(
    (entry) => !isFree(entry),
  );
  const pinned = spared.filter(isPinned).length;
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

function kindOfRemains({ leftovers }: LiveEntry): GroupId {
  if (leftovers?.isBackup) return 'backups';
  return leftovers?.holdsPrompts ? 'prompts' : 'leftovers';
}
