import { WindowListener, type WindowState } from '../../src/ipc/socket/listener';
import type { Answer } from '../../src/model/result';
import { filesBelow, readJson, write } from './files';
import type { TestHome } from './home';
import { idleProcess } from './running';

/** A window whose person always gives this answer. It is the server's own unless `foreign`. */
export async function openWindow(
  home: TestHome,
  answer: Answer,
  { foreign = false, ...state }: Partial<WindowState> & { foreign?: boolean } = {},
) {
  const seen: string[] = [];
  const known = filesBelow(home.path('.session-registry', 'windows'));
  const listener = await WindowListener.open(home.env, {
    ask: async (_question, client) => (seen.push(`asked by ${client}`), answer),
    deleted: ({ sessions }) => seen.push(`deleted ${sessions[0].sessionId}`),
  });
  home.onDispose(() => listener.dispose());
  await listener.announce({ focusedAt: 1, terminalPids: [], ...state });
  if (foreign) {
    const { pid, start } = await idleProcess(home);
    const file = filesBelow(home.path('.session-registry', 'windows')).find(
      (each) => !known.includes(each),
    )!;
    write(file, { ...readJson(file), pid, start });
  }
  return seen;
}
