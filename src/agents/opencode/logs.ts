import { groupBy, unique } from '../../system/collections';
import { parseJson } from '../../system/json';
import { lineDigest, readChunks, splitLines } from '../../system/lines';
import { ownershipOf } from './command-log';
import type { PurgedFamily } from './purged';

const SESSION_ID = /ses_[0-9A-Za-z]{26}/g;
/** Every process writes to one log, and marks its lines with an id of its own. */
const RUN = /^timestamp=(\S+) level=(\w+) run=(\w+) /;
/** The command or path of a tool call, which is logged with no session id. */
const PATTERN = / pattern=("(?:[^"\\]|\\.)*"|\S+)/;
/** Ends OpenCode 2's lines. Its service works for every session, so there a run proves nothing. */
const ROLE = / role=(?:cli|server)\s*$/;

/** `relativesOf` gives the ids of the surviving forks and sources of a session. */
export async function logLines(
  log: string,
  sessions: readonly PurgedFamily[],
  relativesOf: (session: PurgedFamily) => string[],
): Promise<void> {
  const owners = new Map(sessions.flatMap((each) => each.ids.map((id) => [id, each])));
  const runs = await sessionsByRun(log);
  const mentioned = new Set([...runs.values()].flatMap((ids) => [...ids]));
  const { claims, doubtful } = await attribute(log, runs, owners);
  const digests = groupBy(claims, ({ owner }) => owner);
  for (const session of sessions) {
    const holding = session.ids.filter((id) => mentioned.has(id));
    const own = digests.get(session)?.map(({ digest }) => digest);
    if (holding.length > 0 || own)
      session.remove({ kind: 'log', path: log, holding, digests: own });
    if (doubtful.has(session))
      session.leave(log, 'Lines that name no session may hold its commands or errors.');
    else if (relativesOf(session).some((id) => mentioned.has(id)))
      session.leave(log, 'The lines of its fork or source may hold its title or commands.');
  }
}

async function* linesOf(log: string): AsyncGenerator<{ bytes: Buffer; text: string }[]> {
  for await (const lines of splitLines(readChunks(log)))
    yield lines.map(({ bytes }) => ({ bytes, text: bytes.toString('utf8') }));
}

/** Older releases write no run id; their lines come under the empty one. */
async function sessionsByRun(log: string): Promise<Map<string, Set<string>>> {
  const runs = new Map<string, Set<string>>();
  for await (const lines of linesOf(log)) {
    for (const { text } of lines) {
      const run = RUN.exec(text)?.[3] ?? '';
      for (const id of text.match(SESSION_ID) ?? [])
        runs.set(run, (runs.get(run) ?? new Set<string>()).add(id));
    }
  }
  return runs;
}

/** Finds whose the lines are that name no session and can hold its text. */
async function attribute(
  log: string,
  runs: ReadonlyMap<string, Set<string>>,
  owners: ReadonlyMap<string, PurgedFamily>,
): Promise<{ claims: { owner: PurgedFamily; digest: string }[]; doubtful: Set<PurgedFamily> }> {
  const served = new Map(
    [...runs].map(([run, ids]) => {
      const purged = unique([...ids].flatMap((id) => owners.get(id) ?? []));
      return [run, { purged, alone: [...ids].every((id) => owners.has(id)) }];
    }),
  );
  const claims: { owner: PurgedFamily; digest: string }[] = [];
  const doubtful = new Set(served.get('')?.purged);
  const everyone = unique([...owners.values()]);
  for await (const lines of linesOf(log)) {
    for (const { bytes, text } of lines) {
      const [, timestamp = '', level, run] = RUN.exec(text) ?? [];
      const time = Date.parse(timestamp);
      if (ROLE.test(text)) {
        const ownership = ownershipOf(text, time);
        for (const session of ownership || level !== 'INFO' ? everyone : []) {
          const verdict = ownership
            ? ownership(session)
            : callsAt(session, time).length > 0 && 'maybe';
          if (verdict === 'sure') claims.push({ owner: session, digest: lineDigest(bytes) });
          else if (verdict && !session.ids.some((id) => text.includes(id))) doubtful.add(session);
        }
        continue;
      }
      const { purged = [], alone = false } = (run && served.get(run)) || {};
      if (purged.length === 0 || text.match(SESSION_ID)) continue;
      const pattern = PATTERN.exec(text)?.[1];
      const running = purged.filter((session) => callsAt(session, time).length > 0);
      const mayHoldText = pattern !== undefined || level !== 'INFO';
      const owner = alone
        ? purged[0]
        : running.find((session) => pattern && callsAt(session, time).some(holding(pattern)));
      if (owner && (mayHoldText || running.length > 0))
        claims.push({ owner, digest: lineDigest(bytes) });
      else if (mayHoldText)
        for (const session of level === 'ERROR' ? purged : running) doubtful.add(session);
    }
  }
  return { claims, doubtful };
}

/** The inputs of the calls that the session itself was making. A fork's earlier ones are copies. */
function callsAt({ calls, infos }: PurgedFamily, time: number): string[] {
  if (!infos.some(({ createdAt = Infinity }) => createdAt <= time)) return [];
  return calls.filter(({ start, end }) => start <= time && time <= end).map(({ input }) => input);
}

function holding(pattern: string): (input: string) => boolean {
  const text = pattern.startsWith('"') ? parseJson(pattern) : pattern;
  return (input) => typeof text === 'string' && text !== '' && input.includes(text);
}
