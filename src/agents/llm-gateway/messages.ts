import type { Message, Source } from '../../model/message';
import { parseJson } from '../../system/json';
import { decodedText } from '../kit/messages';
import { messagesInOutput } from './output';
import { Pages } from './pages';
import type { GatewayStore } from './places';
import { withRecorder, type Row } from './recorder';
import { selectInTrash } from './saved';
import { isOnServer, type GatewaySession } from './session';

/** The pages that each session's two passes share, and each store's for a search. */
const opened = new WeakMap<Source<GatewaySession> | GatewayStore, Promise<Pages>>();

/** Either the conversation, or the jobs that repeat it. */
export async function* readExchanges(
  source: Source<GatewaySession>,
  repeats: boolean,
): AsyncGenerator<Message> {
  for await (const { table, at, row } of (await pagesOf(source)).read(source.sessionId, repeats)) {
    if (source.sieve?.(Buffer.from(Object.values(row).join('\n'))) === false) continue;
    const messages = table === 'requests' ? messagesInRequest(row) : messagesInJob(row, repeats);
    for (const message of messages) yield { ...message, at };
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
  const pages = opened.get(searched ?? source) ?? open();
  opened.set(searched ?? source, pages);
  return pages;
}

function* messagesInRequest(row: Row): Generator<Message> {
  yield { role: 'note', text: row.system ?? '' };
  yield { role: 'user', text: row.prompt ?? '' };
  yield { role: 'thinking', text: decodedText(row.thinking_blocks) };
  yield* messagesInOutput(row.response);
  yield { role: 'note', text: row.error_message ?? '' };
}

function* messagesInJob(row: Row, repeats: boolean): Generator<Message> {
  if (!repeats) yield { role: 'user', text: promptIn(parseJson(row.args_json ?? '')) };
  yield* messagesInOutput(row.stdout);
  yield { role: 'note', text: row.stderr ?? '' };
  yield { role: 'note', text: row.error ?? '' };
}

/** Only what follows `--`: the options before it may hold settings and keys. */
function promptIn(args: unknown): string {
  return Array.isArray(args) && args.includes('--')
    ? args.slice(args.indexOf('--') + 1).join(' ')
    : '';
}
