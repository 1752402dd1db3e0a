import { once } from '../../system/collections';
import { textAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import type { Purge, Purged, SessionIn, TraceRule } from '../kit/description';
import { panelInputRule } from '../kit/editors/any-editor';
import { damagedLinesRule } from '../kit/logged-ids';
import { findProcesses } from '../kit/programs';
import { inSightRules, isThere, leaveAll, readLinkedJson } from '../kit/side-places';
import { claimPrompts, leaveIfMentioned } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import { CN } from './activity';
import { inputKey, keptAmong, readLinks, type Links } from './links';
import { chatLogsOf, inputHistoryOf, listOf, logsOf, toolLogOf } from './places';

const BARE_COMMAND = /^\/[\w-]*$/;
const UNMATCHED = "It keeps records with no session id that may be this session's, or a fork's.";

export function traces(purge: Purge<SessionIn>): TraceRule[] {
  const [{ store, purged }, { folder }] = [purge, purge.store];
  const own = once(async () => {
    const links = new Map<Purged, Links>();
    for (const each of purged) links.set(each, await readLinks(each.locate(each.location)));
    return links;
  });
  /** `undefined` if the history is not in a form that is known. */
  const inputClaims = once(async () => {
    const path = inputHistoryOf(folder);
    const history = (await isThere(path)) ? await readLinkedJson(path) : [];
    if (!Array.isArray(history)) return undefined;
    const newestFirst = history.map((entry) => textAt(entry, 'text') ?? '');
    const keys = newestFirst.map(inputKey);
    // A running `cn` may write back entries that the file lacks now.
    const mayReturn = (await findProcesses(store, CN)).length > 0;
    return [...(await own())].map(([session, { inputs, isWhole }]) => {
      const its = new Set(inputs.map(inputKey));
      const isIts = (index: number): boolean => its.has(keys[index] ?? '/');
      const present = newestFirst.filter((_, index) => isIts(index));
      // An earlier title, or a prompt that was edited, follows one of its own and is in no session.
      const doubtful = newestFirst.filter(
        (text, index) => !BARE_COMMAND.test(text) && (!isWhole || isIts(index + 1)),
      );
      return { session, present, doubtful, claimed: mayReturn ? [...present, ...inputs] : present };
    });
  });
  /** Those of the sessions' calls that the tool log has. */
  const loggedCalls = once(async () => {
    const all = new Set([...(await own()).values()].flatMap(({ callIds }) => callIds));
    const logged = new Set<string>();
    for await (const record of all.size > 0 ? readRecords(toolLogOf(folder)) : []) {
      const id = textAt(record, 'toolCallId') ?? '';
      if (all.has(id)) logged.add(id);
    }
    return logged;
  });
  // One reading of the other sessions serves both files. One that cannot be read fails only its own rule.
  const kept = once(async () => {
    const claims = (await inputClaims().catch(() => undefined)) ?? [];
    const inputs = claims.flatMap(({ claimed, doubtful }) => [...claimed, ...doubtful]);
    const callIds = [...(await loggedCalls().catch(() => []))];
    return keptAmong(purge, { inputs: inputs.map(inputKey), callIds });
  });

  async function inputHistory(path: string): Promise<void> {
    const claims = await inputClaims();
    if (!claims) return leaveAll(purged, [{ path, why: UNMATCHED }]);
    if (claims.every(({ claimed, doubtful }) => claimed.length + doubtful.length === 0)) return;
    const shared = (await kept()).inputs;
    const isShared = (text: string): boolean => shared.has(inputKey(text));
    const going = new Set(claims.flatMap(({ present }) => present));
    for (const { session, doubtful, claimed } of claims) {
      const others = new Set(claimed.filter(isShared));
      const where = {
        '#text': claimPrompts(session, path, claimed, others, (it) => going.has(it)),
      };
      if (where['#text'].length > 0) session.remove({ kind: 'entries', path, at: [], where });
      if (doubtful.some((it) => !going.has(it) && !isShared(it))) session.leave(path, UNMATCHED);
    }
  }

  async function toolLog(path: string): Promise<void> {
    if (!(await isThere(path))) return;
    const logged = await loggedCalls();
    const shared = logged.size > 0 ? (await kept()).callIds : logged;
    for (const [session, { callIds: all, isWhole }] of await own()) {
      const callIds = all.filter((id) => logged.has(id));
      const toolCallId = callIds.filter((id) => !shared.has(id));
      if (toolCallId.length > 0) session.remove({ kind: 'lines', path, where: { toolCallId } });
      if (!isWhole || toolCallId.length < callIds.length) session.leave(path, UNMATCHED);
    }
  }

  async function programLog(log: string): Promise<void> {
    const links = await own();
    const wordsOf = (each: Purged): string[] => [each.sessionId, ...(links.get(each)?.words ?? [])];
    await leaveIfMentioned(purged, 'This log has some of its text, or its id.', wordsOf)(log);
  }

  return [
    [inputHistoryOf(folder), inputHistory],
    [toolLogOf(folder), toolLog],
    ...[...chatLogsOf(folder), toolLogOf(folder)].map((log) => damagedLinesRule(purged, log)),
    eachFileIn(logsOf(folder), /\.log$/, programLog),
    ...chatLogsOf(folder).map((log) => panelInputRule(store, purged, log)),
    ...inSightRules([listOf(folder), logsOf(folder)]),
  ];
}
