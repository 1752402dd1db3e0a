import * as vscode from 'vscode';
import { WindowListener } from '../../ipc/socket/listener';
import { messageOf } from '../../system/errors';
import { offerUndo } from '../announce';
import { Changes } from '../changes';
import { confirmWithModal, onBehalfOf } from '../modal';
import type { Services } from '../services';

/** Makes this window findable, so that an MCP server can put its questions here. */
export async function announceWindow(services: Services): Promise<vscode.Disposable> {
  const listener = await WindowListener.open(services.machine, {
    ask: (question, client, signal) => confirmWithModal(onBehalfOf(client, question), signal),
    deleted: ({ sessions, client }) => offerUndo(services, sessions, new Changes(services), client),
  });
  let focusedAt = Date.now();
  const terminalPids = new Map<vscode.Terminal, number>();
  const announce = (): void => {
    listener
      .announce({ focusedAt, terminalPids: [...terminalPids.values()] })
      .catch((error: unknown) =>
        services.log.warn(`This window cannot announce itself: ${messageOf(error)}`),
      );
  };
  const track = async (terminal: vscode.Terminal): Promise<void> => {
    const pid = await terminal.processId;
    if (pid === undefined || !vscode.window.terminals.includes(terminal)) return;
    terminalPids.set(terminal, pid);
    announce();
  };
  announce();
  for (const terminal of vscode.window.terminals) void track(terminal);
  return vscode.Disposable.from(
    listener,
    vscode.window.onDidOpenTerminal(track),
    // A relaunched terminal has a new process, and no event says so but its next activation.
    vscode.window.onDidChangeActiveTerminal((terminal) => terminal && track(terminal)),
    vscode.window.onDidCloseTerminal((terminal) => terminalPids.delete(terminal) && announce()),
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (!focused) return;
      focusedAt = Date.now();
      announce();
    }),
  );
}
