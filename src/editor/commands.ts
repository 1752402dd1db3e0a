import * as vscode from 'vscode';
import type { Session } from '../model/result';
import { isAbort } from '../system/errors';
import { connectAgent, disconnectAgent } from './agents/connect';
import { Changes, refOf } from './changes';
import { exportSessions } from './export';
import { notifyError } from './notifications';
import { Reader } from './pages/reader';
import { showStorage } from './pages/storage';
import { pickProject, type Wanted } from './pickers';
import { setUpRetention } from './retention';
import { revealFiles } from './reveal';
import { findSecrets } from './secrets';
import type { Services } from './services';
import { cancelScheduled, copyIds, pin, rename, resume } from './session-actions';
import { chooseAgents, chooseGrouping, chooseOrder, typeFilter } from './sidebar/layout';
import { chosenSessions, invokedRows, isSelectingForKey, sessionsIn } from './sidebar/selection';
import { offerTidying } from './tidy';

type Handler = (...args: unknown[]) => unknown;

export function registerCommands(services: Services): vscode.Disposable {
  const { views, model, search } = services;
  const changes = new Changes(services);
  const reader = new Reader(services);
  const onMany =
    (
      state: Wanted['state'],
      purpose: string,
      act: (sessions: Session[]) => unknown,
      many = true,
    ): Handler =>
    async (...args) => {
      const { sessions } = await chosenSessions(services, args, { state, purpose, many });
      return sessions.length > 0 ? act(sessions) : undefined;
    };
  const onOne =
    (
      state: Wanted['state'],
      purpose: string,
      act: (services: Services, session: Session) => unknown,
    ): Handler =>
    // Of a selection, the row that was clicked.
    (clicked) =>
      onMany(state, purpose, ([session]) => act(services, session as Session), false)(clicked);
  const deleteChosen =
    (purpose: string, options: { purge: boolean }): Handler =>
    async (...args) => {
      const wanted = { state: 'live', purpose, many: true } as const;
      const { sessions, isGroup } = await chosenSessions(services, args, wanted);
      const refs = sessions.map(refOf);
      return refs.length > 0
        ? changes.delete(isGroup ? { group: refs } : refs, options)
        : undefined;
    };
  const deleteGroup = (sessions: readonly Session[]): unknown =>
    sessions.length > 0 ? changes.delete({ group: sessions.map(refOf) }) : undefined;
  const open = onOne('all', 'read', (_services, session) => reader.open(session));

  const handlers: Record<string, Handler> = {
    open: (...args) => (isSelectingForKey() ? undefined : open(...args)),
    resume: onOne('live', 'resume', resume),
    rename: onOne('live', 'rename', rename),
    export: onMany('all', 'export', (sessions) => exportSessions(services, sessions)),
    reveal: onOne('all', 'reveal', revealFiles),
    copyId: onMany('all', 'copy its ID', copyIds, false),
    pin: onMany('live', 'pin', (sessions) => pin(services, sessions, true)),
    unpin: onMany('live', 'unpin', (sessions) => pin(services, sessions, false)),

    delete: deleteChosen('move to the Trash', { purge: false }),
    deletePermanently: deleteChosen('erase for good', { purge: true }),
    restore: onMany('tombstoned', 'restore', (sessions) => changes.restore(sessions.map(refOf))),
    purge: onMany('tombstoned', 'erase for good', (sessions) => changes.purge(sessions.map(refOf))),
    cancelScheduled: (...args) => cancelScheduled(services, args),
    deleteProject: async (...args) => {
      const rows = await invokedRows(services, args);
      return deleteGroup(rows ? sessionsIn(rows) : await pickProject(services));
    },
    deleteGroup: async (...args) =>
      deleteGroup(sessionsIn((await invokedRows(services, args)) ?? [])),
    deleteShown: async () => deleteGroup(views.shown(await model.live())),
    deleteFound: () => deleteGroup(search.hits.filter(({ state }) => state === 'live')),
    emptyTrash: () => changes.emptyTrash(),
    retryCleanups: () => changes.retryCleanups(),

    search: () => search.ask(),
    stopSearch: () => search.stop(),
    closeSearch: () => search.close(),
    cleanUp: () => offerTidying(services),
    showStorage: () => showStorage(services),
    findSecrets: () => findSecrets(services),
    setUpRetention,

    groupBy: () => chooseGrouping(services),
    sortBy: () => chooseOrder(services),
    filter: () => typeFilter(services),
    filterByAgent: () => chooseAgents(services),
    clearFilter: () => views.setFilter({}),
    refresh: () => model.refresh(),

    connect: () => connectAgent(services),
    disconnect: () => disconnectAgent(services),
    showLog: () => services.log.show(),
    openWalkthrough: () => openWalkthrough(services),
  };

  const guarded =
    (handler: Handler): Handler =>
    async (...args) => {
      try {
        return await handler(...args);
      } catch (error) {
        return isAbort(error) ? undefined : notifyError(services, error);
      }
    };
  return vscode.Disposable.from(
    ...Object.entries(handlers).map(([verb, handler]) =>
      vscode.commands.registerCommand(`sessionRegistry.${verb}`, guarded(handler)),
    ),
  );
}

async function openWalkthrough({ extension }: Services): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand(
      'workbench.action.openWalkthrough',
      `${extension.extension.id}#start`,
    );
  // VS Code registers walkthroughs only as it first opens one, and shows its own that time.
  await open();
  await open();
}
