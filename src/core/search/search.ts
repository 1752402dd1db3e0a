import type { Message } from '../../model/message';
import type { Hit, SearchResult, Snippet } from '../../model/result';
import { unique } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { maskTitle } from '../../system/masking';
import { filesToScout, startSearchScout, type SearchScout } from '../../system/scout';
import { rejectsSmallFile, type Sieve } from '../../system/sift';
import { oneLine } from '../../system/text';
import type { Span, TextSearch } from '../../system/text-search';
import { turnTaker } from '../../system/time';
import type { Entry } from '../catalog/entry';
import { readCatalog } from '../catalog/catalog';
import { agentsToList, listEntries, type ListRequest } from '../catalog/list';
import type { Filter } from '../catalog/select';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { RegistryError } from '../outcomes';
import { searchFor } from '../read/find';
import { spellHit } from '../read/cursor';
import { maskerFor } from '../read/masker';
import { digestOf, siftMessages } from '../read/messages';

const MOST_SNIPPETS = 3;
const MOST_WORDS = 10;
/** Little comes before a match, so that it shows in a narrow sidebar. */
const CONTEXT = { before: 24, after: 100 };

export interface SearchRequest extends Omit<ListRequest, 'watch'> {
  text: string;
  /** Finds the sessions that have each word of the text, in any messages. */
  allWords?: boolean;
  /** Hides recognised secrets in titles and snippets. */
  mask?: boolean;
}

export async function searchSessions(
  context: Context,
  request: SearchRequest,
  { signal, found }: Controls,
): Promise<SearchResult> {
  const { text, offset = 0, limit = Infinity } = request;
  const terms = request.allWords ? wordsOf(text) : [text];
  const searches = terms.map(searchFor);
  const takeTurn = turnTaker();
  const sessions: Hit[] = [];
  let total = 0;
  const [agentIds, scouted] = [agentsToList(context, request), terms[0] ?? text];
  // The files of the last listing let the scout work while this one is made.
  const expected = isNarrowed(request)
    ? []
    : await context.cache.lastSeen(agentIds ?? context.agents.map(({ id }) => id));
  using early = await scoutFor(context, scouted, expected);
  const entries = await listEntries(context, await readCatalog(context, agentIds), request);
  const listed = early ? [] : entries.flatMap(({ stored }) => stored ?? []);
  using late = await scoutFor(context, scouted, listed);
  const scout = early ?? late;
  const quests = searches.map((search, index): Quest => {
    const sieve: Sieve = (bytes) => {
      signal?.throwIfAborted();
      return search.mayBeIn(bytes);
    };
    if (index === 0) sieve.rejectsFile = scout?.hasRuledOut;
    return { search, sieve, signal };
  });
  for (const entry of entries) {
    await takeTurn();
    if (signal?.aborted) break;
    if (await isRuledOut(entry, quests[0]?.sieve)) continue;
    const isShown = total >= offset && sessions.length < limit;
    const matches = await matchesOfAll(context, entry, quests, isShown ? MOST_SNIPPETS : 1);
    if (matches.length === 0) continue;
    total++;
    if (!isShown) continue;
    const snippets: Snippet[] = [];
    const mask = maskerFor(context, entry);
    for (const match of matches) snippets.push(snippetOf(request.mask ? await mask(match) : match));
    const title = request.mask ? await maskTitle(entry.session.title) : entry.session.title;
    sessions.push({ ...entry.session, title, snippets });
    found?.(sessions.at(-1) as Hit);
  }
  const warnings = [...context.warnings];
  return { sessions, total, warnings, ...(signal?.aborted && { cancelled: true }) };
}

/** Longest first, since that one is likely to rule most sessions out. */
function wordsOf(text: string): string[] {
  const words = unique(text.trim().split(/\s+/));
  if (words.length <= MOST_WORDS) return words.sort((one, other) => other.length - one.length);
  throw new RegistryError('registry/bad-request', `Give at most ${MOST_WORDS} words.`);
}

function isNarrowed({ project, query, olderThanDays, newerThanDays }: Filter): boolean {
  return (project ?? query ?? olderThanDays ?? newerThanDays) !== undefined;
}

async function scoutFor(
  { scoutScript }: Context,
  text: string,
  sessions: readonly { location: string; bytes: number }[],
): Promise<SearchScout | undefined> {
  const files = filesToScout(sessions);
  return scoutScript && files.length > 0 ? startSearchScout(scoutScript, text, files) : undefined;
}

/** Most sessions are one file that lacks the text. Whatever fails here is met again, and reported, by the full search. */
async function isRuledOut(entry: Entry, sieve: Sieve | undefined): Promise<boolean> {
  if (!entry.stored || !sieve) return false;
  const file = await entry.agent.soleFileOf?.(entry.stored).catch(() => undefined);
  if (file === undefined) return false;
  return sieve.rejectsFile?.(file) || rejectsSmallFile(file, sieve) === true;
}

type Match = Message & Span & Pick<Snippet, 'digest' | 'hit'>;

/** The search for one term. */
interface Quest {
  search: TextSearch;
  sieve: Sieve;
  signal?: AbortSignal;
}

/** Up to `most` matches, of as many terms as fit. None unless the session has every term. */
async function matchesOfAll(
  context: Context,
  entry: Entry,
  quests: readonly Quest[],
  most: number,
): Promise<Match[]> {
  const found: Match[] = [];
  for (const quest of quests) {
    const matches = await matchesIn(context, entry, quest, Math.ceil(most / quests.length));
    if (matches.length === 0) return [];
    found.push(...matches);
  }
  return found.slice(0, most);
}

/** The first match of each message, up to a number of messages. */
async function matchesIn(
  context: Context,
  entry: Entry,
  { search, sieve, signal }: Quest,
  most: number,
): Promise<Match[]> {
  const matches: Match[] = [];
  try {
    for await (const message of siftMessages(context, entry, sieve)) {
      const [span] = search.spansIn(message.text);
      if (!span) continue;
      const digest = digestOf(message);
      const hit = spellHit(digest, span.start);
      if (matches.push({ ...message, ...span, digest, hit }) === most) break;
    }
  } catch (error) {
    const { agentName, sessionId } = entry.session;
    if (!signal?.aborted)
      context.warnings.add(`${agentName}: ${sessionId} was not searched: ${messageOf(error)}`);
  }
  return matches;
}

function snippetOf({ role, text, start, end, subagent, digest, hit }: Match): Snippet {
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
    hit,
  };
}
