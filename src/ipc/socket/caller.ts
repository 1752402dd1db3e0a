import { once } from 'node:events';
import net from 'node:net';
import type { Question } from '../../core/controls';
import type { Answer } from '../../model/result';
import { openWindows, type Announcement } from '../../system/editor-windows';
import type { Environment } from '../../system/environment';
import { ancestorPids } from '../../system/processes';
import { ANY_TIME } from '../../system/processes/recent-answers';
import { encodeMessage, readMessage, replySchema, type DeletedNotice } from './protocol';

export interface Windows {
  /** The window whose extension host or terminal is among this process's ancestors. */
  own?: Announcement;
  /** The rest, last used first. */
  others: Announcement[];
}

export async function findWindows(machine: Environment): Promise<Windows> {
  const windows = await openWindows(machine).catch((): Announcement[] => []);
  if (windows.length === 0) return { others: [] };
  const ancestors = await ancestorPids({ all: () => machine.processes.all(ANY_TIME) }).catch(
    (): number[] => [],
  );
  const [own] = ancestors.flatMap((pid) =>
    windows.filter((window) => window.pid === pid || window.terminalPids.includes(pid)),
  );
  return { own, others: windows.filter((window) => window !== own) };
}

async function connect({ socket }: Announcement): Promise<net.Socket | undefined> {
  const connection = net.connect(socket);
  return once(connection, 'connect').then(
    () => connection,
    () => undefined,
  );
}

/** `unavailable` when the window cannot be reached, and `cancelled` when it closes unanswered. */
export async function askWindow(
  window: Announcement,
  question: Question,
  client: string,
  signal: AbortSignal,
): Promise<Answer> {
  const connection = await connect(window);
  if (!connection) return 'unavailable';
  const hangUp = (): void => void connection.destroy();
  signal.addEventListener('abort', hangUp);
  try {
    if (signal.aborted) return 'cancelled';
    connection.write(encodeMessage({ type: 'question', token: window.token, client, question }));
    return (await readMessage(connection, replySchema))?.answer ?? 'cancelled';
  } finally {
    signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}

/** Has the nearest window that can be reached offer Undo. */
export async function tellWindow(
  machine: Environment,
  notice: Pick<DeletedNotice, 'client' | 'sessions'>,
): Promise<void> {
  const { own, others } = await findWindows(machine);
  for (const window of own ? [own, ...others] : others) {
    const connection = await connect(window);
    if (!connection) continue;
    connection.on('error', () => undefined).resume();
    return void connection.end(encodeMessage({ type: 'deleted', token: window.token, ...notice }));
  }
}
