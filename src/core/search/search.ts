import type { Message } from '../../model/message';
import type { Hit, SearchResult, Snippet } from '../../model/result';
import { sum } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { startScout, type Scout } from '../../system/scout';
import type { Sieve } from '../../system/sift';
import { oneLine } from '../../system/text';
import type { Span, TextSearch } from '../../system/text-search';
import { turnTaker } from '../../system/time';
import type { Entry } from '../catalog/entry';
import { listEntries, type ListRequest } from '../catalog/list';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { searchFor } from '../read/find';
import { digestOf, siftMessages } from '../read/messages';

const MOST_SNIPPETS = 3;
const WORTH_A_THREAD_BYTES = 100e6;
/** Little comes before a match, so that it shows in a narrow sidebar. */
const CONTEXT = { before: 24, after: 100 };
/** Wide enough to hold a whole private key, which is only recognised whole. */
const MASK_WINDOW = 16_384;

const secrets = (): Promise<typeof import('../../system/secrets')> =>
  import('../../system/secrets');

export interface SearchRequest extends Omit<ListRequest, 'watch'> {
  text: string;
  /** Hides recognised secrets in titles and snippets. */
  mask?: boolean;
}

export async function searchSessions(
  context: Context,
  request: SearchRequest,
  { signal, found }: Controls,
): Promise<SearchResult> {
  const { text, offset = 0, limit = Infinity } = request;
  const search = searchFor(text);
  const takeTurn = turnTaker();
  const sessions: Hit[] = [];
  let total = 0;
  const entries = await listEntries(context, request);
  using scout = await scoutFor(context, text, entries);
  const sieve: Sieve = (bytes) => {
    signal?.throwIfAborted();
    return search.mayBeIn(bytes);
  };
  sieve.rejectsFile = scout?.hasRuledOut;
  for (const entry of entries) {
    await takeTurn();
    if (signal?.aborted) break;
    const isShown = total >= offset && sessions.length < limit;
    const matches = await matchesIn(
      context,
      entry,
      { search, sieve, signal },
      isShown ? MOST_SNIPPETS : 1,
    );
    if (matches.length === 0) continue;
    total++;
    if (!isShown) continue;
    const snippets: Snippet[] = [];
    for (const match of matches)
      snippets.push(snippetOf(request.mask ? await masked(match) : match));
    const title = request.mask
      ? await (await secrets()).maskTitle(entry.session.title)
      : entry.session.title;
    sessions.push({ ...entry.session, title, snippets });
    found?.(sessions.at(-1) as Hit);
  }
  const warnings = [...context.warnings];
  return { sessions, total, warnings, ...(signal?.aborted && { cancelled: true }) };
}

async function scoutFor(
  { scoutScript }: Context,
  text: string,
  entries: readonly Entry[],
): Promise<Scout | undefined> {
  const transcripts = entries.flatMap(({ stored }) =>
    stored?.location.endsWith('.jsonl') ? stored : [],
  );
  if (!scoutScript || sum(transcripts.map(({ bytes }) => bytes)) < WORTH_A_THREAD_BYTES)
    return undefined;
  return startScout(
    scoutScript,
    text,
    transcripts.map(({ location }) => location),
  );
}

type Match = Message & Span & { digest: string };

/** The first match of each message, up to a number of messages. */
async function matchesIn(
  context: Context,
  entry: Entry,
  { search, sieve, signal }: { search: TextSearch; sieve: Sieve; signal?: AbortSignal },
  most: number,
): Promise<Match[]> {
  const matches: Match[] = [];
  try {
    for await (const message of siftMessages(context, entry, sieve)) {
      const [span] = search.spansIn(message.text);
      if (span && matches.push({ ...message, ...span, digest: digestOf(message) }) === most) break;
    }
  } catch (error) {
    const { agentName, sessionId } = entry.session;
    if (!signal?.aborted)
      context.warnings.add(`${agentName}: ${sessionId} was not searched: ${messageOf(error)}`);
  }
  return matches;
}

/** Before the snippet is cut, since half a key is not recognised. */
async function masked(match: Match): Promise<Match> {
  const { blotOutSecrets } = await secrets();
  const from = Math.max(0, match.start - MASK_WINDOW);
  const text = await blotOutSecrets(match.text.slice(from, match.end + MASK_WINDOW));
  return { ...match, text, start: match.start - from, end: match.end - from };
}

function snippetOf({ role, text, start, end, subagent, digest }: Match): Snippet {
  const [from, to] = [Math.max(0, start - CONTEXT.before), end + CONTEXT.after];
  // The dots keep the spaces beside the match from being trimmed.
  const clean = (part: string): string => oneLine(`.${part.toWellFormed()}.`).slice(1, -1);
  const before = (from > 0 ? '…' : '') + clean(text.slice(from, start)).trimStart();
  const match = clean(text.slice(start, end));
  const after = clean(text.slice(end, to)).trimEnd() + (to < text.length ? '…' : '');
  return {
    role,
    text: before + match + after,
    start: before.length,
    end: before.length + match.length,
    ...(subagent !== undefined && { subagent }),
    digest,
  };
}
