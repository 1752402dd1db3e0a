import type { Agent } from '../../core/agent';
import type { Message, Source } from '../../core/conversation';
import { memoize } from '../../system/collections';
import { parseJson } from '../../system/json';
import { decodedText } from '../messages';
import { messagesInOutput } from './output';
import { Pages } from './pages';
import type { Store } from './places';
import { withRecorder, type Row } from './recorder';
import { selectInTrash } from './saved';
import { isOnServer, type GatewaySession } from './session';

type Reader = Required<Pick<Agent<GatewaySession>, 'messages' | 'sideMessages'>>;

/** `listed` gives the sessions that a search may go on to. */
export function readerOf(listed: () => readonly GatewaySession[]): Reader {
  // No index leads from a request to its job, so a search finds those of all sessions at once.
  const pagesOfAll = memoize((store: Store) => {
    const own = listed().filter((session) => session.store === store);
    return livePages(
      store,
      own.sort((one, other) => other.updatedAt - one.updatedAt),
    );
  });
  const opened = new WeakMap<Source<GatewaySession>, Promise<Pages>>();

  function open({ sessionId, live, trashed, sieve }: Source<GatewaySession>): Promise<Pages> {
    if (live) return sieve ? pagesOfAll(live.store) : livePages(live.store, [live]);
    const select = selectInTrash(trashed);
    return Pages.of((work) => work(select), [sessionId]);
  }

  async function* read(source: Source<GatewaySession>, repeats: boolean): AsyncGenerator<Message> {
    const pages = opened.get(source) ?? open(source);
    opened.set(source, pages);
    for await (const { table, at, row } of (await pages).read(source.sessionId, repeats)) {
      if (source.sieve?.(Buffer.from(Object.values(row).join('\n'))) === false) continue;
      const messages = table === 'requests' ? messagesInRequest(row) : messagesInJob(row, repeats);
      for (const message of messages) yield { ...message, at };
    }
  }

  return {
    messages: (source) => read(source, false),
    sideMessages: (source) => read(source, true),
  };
}

function livePages(store: Store, sessions: readonly GatewaySession[]): Promise<Pages> {
  const onServer = sessions.some(isOnServer);
  return Pages.of(
    (work) => withRecorder(store, onServer, work),
    sessions.map(({ sessionId }) => sessionId),
  );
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
