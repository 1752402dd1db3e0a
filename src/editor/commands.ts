import * as vscode from 'vscode';
import type { Session } from '../core/results';
import { countOf } from '../system/text';
import { connectAgent, disconnectAgent } from './agents/connect';
import { Changes, refOf } from './changes';
import { chooseAgents, chooseGrouping } from './layout';
import { notifyError } from './notifications';
import { pickProject, type Wanted } from './pickers';
import { revealFiles } from './reveal';
import { chosenSessions, invokedRows, sessionsIn } from './selection';
import type { Services } from './services';

type Handler = (...args: unknown[]) => unknown;

export function registerCommands(services: Services): vscode.Disposable {
  const changes = new Changes(services);
  const onSessions =
    (wanted: Wanted, act: (sessions: Session[]) => unknown): Handler =>
    async (...args) => {
      const sessions = await chosenSessions(services, args, wanted);
      return sessions.length > 0 ? act(sessions) : undefined;
    };

  const handlers: Record<string, Handler> = {
    delete: onSessions({ state: 'live', purpose: 'move to the Trash', many: true }, (sessions) =>
      changes.delete(sessions.map(refOf)),
    ),
    deletePermanently: onSessions(
      { state: 'live', purpose: 'erase for good', many: true },
      (sessions) => changes.delete(sessions.map(refOf), { purge: true }),
    ),
    restore: onSessions({ state: 'tombstoned', purpose: 'restore', many: true }, (sessions) =>
      changes.restore(sessions.map(refOf)),
    ),
    purge: onSessions({ state: 'tombstoned', purpose: 'erase for good', many: true }, (sessions) =>
      changes.purge(sessions.map(refOf)),
    ),
    reveal: onSessions({ state: 'all', purpose: 'reveal', many: false }, ([session]) =>
      revealFiles(services, session as Session),
    ),
    copyId: onSessions({ state: 'all', purpose: 'copy its ID', many: false }, copyIds),
    deleteProject: async (...args) => {
      const rows = await invokedRows(services, args);
      const sessions = rows ? sessionsIn(rows) : await pickProject(services);
      return sessions.length > 0
        ? changes.delete(sessions.map(refOf), { alwaysAsk: true })
        : undefined;
    },
    emptyTrash: () => changes.emptyTrash(),
    groupBy: () => chooseGrouping(services),
    filterByAgent: () => chooseAgents(services),
    clearFilter: () => services.views.setLayout({ agents: undefined }),
    retryCleanups: () => changes.retryCleanups(),
    connect: () => connectAgent(services),
    disconnect: () => disconnectAgent(services),
    refresh: () => services.model.refresh(),
    showLog: () => services.log.show(),
  };

  const guarded =
    (handler: Handler): Handler =>
    async (...args) => {
      try {
        return await handler(...args);
      } catch (error) {
        return notifyError(services, error);
      }
    };
  return vscode.Disposable.from(
    ...Object.entries(handlers).map(([verb, handler]) =>
      vscode.commands.registerCommand(`sessionRegistry.${verb}`, guarded(handler)),
    ),
  );
}

async function copyIds(sessions: Session[]): Promise<void> {
  await vscode.env.clipboard.writeText(sessions.map(({ sessionId }) => sessionId).join('\n'));
  vscode.window.setStatusBarMessage(`Copied ${countOf(sessions.length, 'session ID')}`, 3000);
}
