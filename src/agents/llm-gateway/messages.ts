import type { Source } from '../../model/message';
import { uniqueBy } from '../../system/collections';
import { parseJson } from '../../system/json';
import type { Said } from '../kit/description';
import { decodedText } from '../kit/messages';
import { DAMAGED, messagesInOutput } from './output';
import { Pages, type Fetched } from './pages';
import type { GatewayStore } from './places';
import { withRecorder } from './recorder';
import { selectInTrash } from './saved';
import { isOnServer, type GatewaySession } from './session';

/** The pages of each store that is being searched. */
const opened = new WeakMap<GatewayStore, Promise<Pages>>();

export async function* messages(source: Source<GatewaySession>): AsyncGenerator<Said> {
  const { sessionId, sieve, trail } = source;
  for await (const turn of (await pagesOf(source)).read(sessionId)) {
    if (sieve && !turn.some(({ row }) => sieve(Buffer.from(Object.values(row).join('\n')))))
      continue;
    for (const said of saidIn(turn)) {
      if (said !== DAMAGED) yield { ...said, at: turn[0]?.at };
      else if (trail) trail.damaged++;
    }
  }
}

function pagesOf(source: Source<GatewaySession>): Promise<Pages> {
  const { sessionId, live, trashed, sieve } = source;
  // No index leads from a request to its job, so a search finds those of all sessions at once.
  const searched = sieve && live?.store;
  const open = (): Promise<Pages> => {
    const ids = searched?.listedIds ?? [sessionId];
    if (live) return Pages.of((work) => withRecorder(live.store, isOnServer(live), work), ids);
    const select = selectInTrash(trashed);
    return Pages.of((work) => work(select), ids);
  };
  if (!searched) return open();
  const pages = opened.get(searched) ?? open();
  opened.set(searched, pages);
  return pages;
}

/** A job has all that its program printed. Its request repeats the answer, or the error, or all of it. */
function saidIn(turn: readonly Fetched[]): Said[] {
  const request = turn.find(({ table }) => table === 'requests')?.row;
  const jobs = turn.filter(({ table }) => table === 'jobs').map(({ row }) => row);
  const printed = jobs.flatMap((job) => messagesInOutput(job.stdout));
  const answers = printed.filter(({ role, subagent }) => role === 'assistant' && !subagent);
  const known = new Set(
    [...printed.map(({ text }) => text), answers.map(({ text }) => text).join('')].map(bare),
  );
  const isNew = ({ text }: Said): boolean => text === '' || !known.has(bare(text));
  const errors = [...jobs.flatMap(({ stderr, error }) => [stderr, error]), request?.error_message];
  const notes = uniqueBy(
    errors.map((text = ''): Said => ({ role: 'note', text })),
    ({ text }) => bare(text),
  ).filter(isNew);
  for (const { text } of notes) known.add(bare(text));
  const isSameStream = jobs.some(({ stdout }) => stdout === request?.response);
  return [
    { role: 'note', text: request?.system ?? '' },
    { role: 'user', text: request?.prompt ?? promptIn(parseJson(jobs[0]?.args_json ?? '')) },
    ...thoughtsIn(request?.thinking_blocks).filter(isNew),
    ...printed,
    ...(isSameStream ? [] : messagesInOutput(request?.response)).filter(isNew),
    ...notes,
  ];
}

/** A copy of an answer may be trimmed, or joined from its pieces. */
function bare(text: string): string {
  return text.replace(/\s+/g, '');
}

function thoughtsIn(blocks = ''): Said[] {
  const list = parseJson(blocks);
  return (Array.isArray(list) ? list : [blocks]).map((block) => ({
    role: 'thinking',
    text: decodedText(block),
  }));
}

/** Only what follows `--`: the options before it may hold settings and keys. */
function promptIn(args: unknown): string {
  return Array.isArray(args) && args.includes('--')
    ? args.slice(args.indexOf('--') + 1).join(' ')
    : '';
}
