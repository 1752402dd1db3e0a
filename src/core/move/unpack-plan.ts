import path from 'node:path';
import { Immovable, type Carrying, type Landing } from '../../model/moving';
import type { Part } from '../../model/part';
import type { Outcome, Rewriting, Session } from '../../model/result';
import { memoize, sum, unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { followMove, followMoves, topFolders } from '../../system/moved-paths';
import { Boundary, resolveLinks } from '../../system/paths';
import { oneLine, shorten } from '../../system/text';
import { gapIn, type Catalog } from '../catalog/catalog';
import { idKey } from '../catalog/entry';
import { quote } from '../catalog/select';
import { agentOf, type Context } from '../context';
import { failed, failedWith, outcomeOf, skipped } from '../outcomes';
import { copiedAs, filesAmong } from '../parts/traits';
import { confine } from '../parts/transfer';
import { unsupported } from '../rewrite/refusals';
import { LONGEST_TITLE } from '../wording';
import { existingFolder, isFolderHere } from './folders';
import { isPlainName, LIMITS, type PackedSession } from './pack-format';
import type { Pack } from './read-pack';

/** A project of the archive that this machine lacks. */
export interface MissingProject {
  folder: string;
  /** The same place below this user's home, if that is there. It is taken unless another is given. */
  suggestion?: string;
}

export interface Arrival {
  packed: PackedSession;
  session: Session & Rewriting;
  landing: Landing;
  /** One for each of the packed parts. */
  parts: Part[];
  /** All that may be written for it. */
  roots: string[];
}

export async function missingProjects({ env }: Context, pack: Pack): Promise<MissingProject[]> {
  const absent: string[] = [];
  for (const folder of unique(pack.sessions.flatMap(({ cwd }) => cwd ?? [])))
    if (!(await isFolderHere(folder))) absent.push(folder);
  const missing: MissingProject[] = [];
  for (const folder of topFolders(absent)) {
    const here = followMove(pack.home, env.home, folder);
    missing.push({ folder, ...(here && (await isFolderHere(here)) && { suggestion: here }) });
  }
  return missing;
}

/** Builds a function that gives the folder which a packed project has here. */
export async function projectMapper(
  context: Context,
  pack: Pack,
  given: readonly (readonly [string, string])[],
): Promise<(cwd: string) => Promise<string>> {
  const moves: [string, string][] = [];
  for (const [from, to] of given) {
    moves.push([from, await existingFolder(to)]);
    if (!pack.sessions.some(({ cwd }) => followMoves([[from, to]], cwd ?? '')))
      context.warnings.add(`No session of the archive is in or below ${quote(from)}.`);
  }
  const suggested = (await missingProjects(context, pack)).flatMap(({ folder, suggestion }) =>
    suggestion ? [[folder, suggestion] as const] : [],
  );
  return memoize(async (cwd: string) => {
    const folder = followMoves(moves, cwd) ?? followMoves(suggested, cwd) ?? cwd;
    return (await isFolderHere(folder)) ? resolveLinks(folder) : folder;
  });
}

export function sessionOf(context: Context, { sizes }: Pack, packed: PackedSession): Session {
  const { sessionId, agent, cwd, subagents, parts } = packed;
  return {
    sessionId,
    agent,
    agentName: agentOf(context, agent)?.name ?? agent,
    title: shorten(oneLine(packed.title), LONGEST_TITLE),
    cwd,
    updatedAt: new Date(packed.updatedAt).toISOString(),
    bytes: sum(parts.map(({ member }) => sizes.get(member)?.bytes ?? 0)),
    ...(subagents.length > 0 && { subagents }),
    state: 'live',
    activity: 'closed',
    location: '',
  };
}

/** Decides from the archive's list alone where each session would go. */
export async function planUnpack(
  context: Context,
  catalog: Catalog,
  pack: Pack,
  projectOf: (cwd: string) => Promise<string>,
): Promise<{ arrivals: Arrival[]; settled: Outcome[] }> {
  const [arrivals, settled]: [Arrival[], Outcome[]] = [[], []];
  const taken = new Set([...catalog.live.map(({ session }) => idKey(session)), ...catalog.hidden]);
  const landingsOf = memoize((carry: Carrying) => carry.landings());
  for (const packed of pack.sessions) {
    const session = sessionOf(context, pack, packed);
    const agent = agentOf(context, packed.agent);
    const keys = [packed.sessionId, ...packed.subagents].map((sessionId) =>
      idKey({ ...packed, sessionId }),
    );
    const gap = gapIn(catalog, packed.agent, 'store');
    if (!agent?.can.carry)
      settled.push(unsupported(session, 'unpacked', 'Update Session Registry.'));
    else if (taken.has(idKey(packed)))
      settled.push({
        ...outcomeOf(session, 'already_active'),
        reason: 'The one that is here was kept.',
      });
    else if (keys.some((key) => taken.has(key)))
      settled.push(
        failed(
          session,
          'session/restore-conflict',
          'A session here has the id of one of its subagents.',
        ),
      );
    else {
      try {
        if (gap) throw new Error(`it may be here already: ${gap.reason}`);
        const project = packed.cwd === null ? null : await projectOf(packed.cwd);
        const places = packed.parts.map(({ place }) => place);
        const landing = await landingsOf(agent.can.carry)({ ...packed, places }, project);
        const parts = partsOf(context, pack, packed, landing);
        const roots = await rootsFor(context, agent.stores.boundary, parts);
        const placed = {
          location: parts[0]?.path ?? '',
          ...(project !== null && { movedTo: project }),
        };
        arrivals.push({ packed, session: { ...session, ...placed }, landing, parts, roots });
        for (const key of keys) taken.add(key);
      } catch (error) {
        settled.push(notUnpacked(session, error));
      }
    }
  }
  return { arrivals, settled };
}

function partsOf(
  { env }: Context,
  { sizes }: Pack,
  packed: PackedSession,
  landing: Landing,
): Part[] {
  return packed.parts.map(({ place, member }) => {
    const isPlain = place.split('/').every((name) => isPlainName(name, env.platform));
    const part = isPlain ? landing.partAt(place) : undefined;
    if (!part) throw new Error(`${quote(place)} is no place for a part of this session`);
    const isHuge = (sizes.get(member)?.bytes ?? 0) > LIMITS.recordsBytes;
    if (isHuge && copiedAs(part) === 'records' && 'where' in part)
      throw new Error(`${quote(place)} is too large`);
    return part;
  });
}

/** Throws unless the parts lie inside them, and can be reached. */
async function rootsFor(
  { env, seen }: Context,
  boundary: readonly string[],
  parts: readonly Part[],
): Promise<string[]> {
  // An agent's files in the temp folder are inside its boundary only once it has a store.
  const inTemp = filesAmong(parts).filter((file) => path.dirname(file) === env.tmpdir);
  const roots = [...boundary, ...inTemp];
  const [outside] = (await confine(parts, new Boundary(roots))).outside;
  if (outside) throw new Error(`${outside.path} lies behind a link out of the store`);
  await (
    await seen.driveCheck()
  )(parts[0]?.path ?? '');
  return roots;
}

export function notUnpacked(session: Session, error: unknown): Outcome {
  if (error instanceof Immovable) return skipped(session, 'session/unsupported', error.message);
  const reason = `Nothing of it was written: ${messageOf(error).replace(/\.$/, '')}.`;
  return { ...failedWith(session, error, 'session/move-failed'), reason };
}
