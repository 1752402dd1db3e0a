import path from 'node:path';
import type { Part } from '../../model/part';

export const AGENT_NAME = 'Continue';

export const sessionsOf = (store: string): string => path.join(store, 'sessions');
export const storeOf = (location: string): string => path.resolve(location, '..', '..');
export const listOf = (store: string): string => fileOf(store, 'sessions');
export const inputHistoryOf = (store: string): string => path.join(store, 'input_history.json');
export const logsOf = (store: string): string => path.join(store, 'logs');
export const devDataOf = (store: string): string => path.join(store, 'dev_data');
export const toolLogOf = (store: string): string =>
  path.join(devDataOf(store), '0.2.0', 'toolUsage.jsonl');

/** The extensions' logs of each request and of each rated reply. Their lines have a `sessionId`. */
export const chatLogsOf = (store: string): string[] =>
  ['0.2.0/chatInteraction', '0.2.0/chatFeedback', '0.1.0/chatFeedback'].map((name) =>
    path.join(devDataOf(store), `${name}.jsonl`),
  );

export const fileOf = (store: string, id: string): string =>
  path.join(sessionsOf(store), `${id}.json`);

/** For an id from a list, a log or an archive, which must not lead to any other file. */
export const isSessionId = (id: string): boolean => /^(?!sessions$)\w[\w.-]{0,199}$/i.test(id);

/** All that a session may have in shared files. */
export function recordsOf(store: string, id: string): Part[] {
  const where = { sessionId: [id] };
  return [
    { kind: 'entries', path: listOf(store), at: [], where },
    ...chatLogsOf(store).map((path): Part => ({
      kind: 'lines',
      path,
      where,
      orderBy: 'timestamp',
    })),
  ];
}
