import { once } from '../../system/collections';
import { textAt } from '../../system/json';
import type { Purge, Purged, SessionIn, TraceRule } from '../kit/description';
import { findProcesses } from '../kit/programs';
import { inSightRules, isThere, readSoundJson } from '../kit/side-places';
import { claimPrompts, leaveIfMentioned } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import { CN } from './activity';
import { loggedIn } from './leftovers';
import { inputKey, readLinks, type Links } from './links';
import { chatLogsOf, inputHistoryOf, listOf, logsOf, toolLogOf } from './places';

const UNMATCHED = "It has records with no session id that may be the session's, and were kept.";

export function traces(purge: Purge<SessionIn>): TraceRule[] {
  const { store, purged } = purge;
  const own = once(async () => {
    const links = new Map<Purged, Links>();
    for (const each of purged) links.set(each, await readLinks(each.locate(each.location)));
    return links;
  });
  /** Those of the keys that a session which stays has too. */
  async function sharedAmong(
    keys: string[],
    keysOf: (links: Links) => string[],
  ): Promise<Set<string>> {
    const [wanted, shared] = [new Set(keys), new Set<string>()];
    if (wanted.size === 0) return shared;
    const trashed = (await purge.trashed()).map((each) => each.locate(each.location));
    for (const file of [...purge.live.map(({ location }) => location), ...trashed])
      for (const key of keysOf(await readLinks(file))) if (wanted.has(key)) shared.add(key);
    return shared;
  }

  async function inputHistory(path: string): Promise<void> {
    const history = (await readSoundJson(path)) ?? [];
    if (!Array.isArray(history)) throw new Error(`${path} is not in a form that is known`);
    const newestFirst = history.map((entry) => textAt(entry, 'text') ?? '');
    // A running `cn` may write back entries that the file lacks now.
    const mayReturn = (await findProcesses(store, CN)).length > 0;
    const typed = [...(await own()).values()].flatMap(({ inputs }) => inputs);
    const [keys, ours] = [newestFirst.map(inputKey), new Set(typed.map(inputKey))];
    const isStray = (key = '/'): boolean => !/^\/(?:[a-z]{0,7})$/.test(key) && !ours.has(key);
    const shared = await sharedAmong([...keys, ...(mayReturn ? ours : [])], ({ inputs }) =>
      inputs.map(inputKey),
    );
    const strays = new Set(keys.filter((key) => isStray(key) && !shared.has(key)));
    for (const [session, { inputs, isWhole }] of await own()) {
      const its = new Set(inputs.map(inputKey));
      const present = newestFirst.filter((_, index) => its.has(keys[index] ?? ''));
      const claimed = mayReturn ? [...present, ...inputs] : present;
      const others = new Set(claimed.filter((text) => shared.has(inputKey(text))));
      const digests = claimPrompts(session, path, claimed, others, (text) =>
        present.includes(text),
      );
      if (digests.length > 0)
        session.remove({ kind: 'entries', path, at: [], where: { '#text': digests } });
      // An earlier title, a command's argument or a prompt that was edited stands in no session.
      const isBesideIts = (key: string, index: number): boolean =>
        strays.has(key) && its.has(keys[index + 1] ?? '/');
      if (isWhole ? keys.some(isBesideIts) : strays.size > 0) session.leave(path, UNMATCHED);
    }
  }

  async function toolLog(path: string): Promise<void> {
    if (!(await isThere(path))) return;
    const all = [...(await own()).values()].flatMap(({ callIds }) => callIds);
    const shared = await sharedAmong(all, ({ callIds }) => callIds);
    for (const [session, { callIds, isWhole }] of await own()) {
      const toolCallId = callIds.filter((id) => !shared.has(id));
      if (toolCallId.length > 0) session.remove({ kind: 'lines', path, where: { toolCallId } });
      if (toolCallId.length < callIds.length)
        session.leave(path, 'It keeps the tool calls that another session has too.');
      else if (!isWhole) session.leave(path, UNMATCHED);
    }
  }

  async function damagedLines(log: string): Promise<void> {
    if (!(await loggedIn([log])).has(undefined)) return;
    for (const session of purged)
      session.leave(log, "It has damaged lines, which may be the session's.");
  }

  async function programLog(log: string): Promise<void> {
    const links = await own();
    const wordsOf = (each: Purged): string[] => [each.sessionId, ...(links.get(each)?.words ?? [])];
    await leaveIfMentioned(purged, 'This log has some of its text, or its id.', wordsOf)(log);
  }

  return [
    [inputHistoryOf(store.folder), inputHistory],
    [toolLogOf(store.folder), toolLog],
    ...[...chatLogsOf(store.folder), toolLogOf(store.folder)].map((log): TraceRule => [
      log,
      damagedLines,
    ]),
    eachFileIn(logsOf(store.folder), /\.log$/, programLog),
    ...inSightRules([listOf(store.folder), logsOf(store.folder)]),
  ];
}
