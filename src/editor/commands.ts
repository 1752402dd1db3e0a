import * as vscode from 'vscode';
import type { Session } from '../model/result';
import { isAbort } from '../system/errors';
import { connectAgent, disconnectAgent } from './agents/connect';
import { Changes } from './changes';
import { exportSessions } from './export';
import { notifyError } from './notifications';
import { pack, unpack } from './packing';
import { ChecklistPage } from './pages/checklist';
import { ProtectPage } from './pages/protect';
import { Reader } from './pages/reader';
import { StoragePage } from './pages/storage';
import { pickProject, type Wanted } from './pickers';
import { relink } from './relinking';
import { setUpRetention } from './retention';
import { revealFiles } from './reveal';
import { redact, shrink } from './rewriting';
import type { SafetyNet } from './safety-net';
import { findSecrets } from './secrets';
import type { Services } from './services';
import { cancelScheduled, copyIds, pin, rename, resume } from './session-actions';
import { chooseAgents, chooseGrouping, chooseOrder, typeFilter } from './sidebar/layout';
import { chosenSessions, invokedRows, sessionsIn } from './sidebar/selection';
import { isNotFound, tellWhatHappened } from './stale';
import { offerTidying } from './tidy';

type Handler = (...args: unknown[]) => unknown;

export function registerCommands(services: Services, net: SafetyNet): vscode.Disposable {
  const { views, model, search, machine } = services;
  const changes = new Changes(services);
  const reader = new Reader(services);
  const storage = new StoragePage(services);
  const protection = new ProtectPage(services, net);
  const [tidying, secrets] = [new ChecklistPage(machine), new ChecklistPage(machine)];
  const onChosen =
    (wanted: Wanted, act: (sessions: Session[], isGroup: boolean) => unknown): Handler =>
    async (...args) => {
      const { sessions, isGroup } = await chosenSessions(services, args, wanted);
      try {
        return sessions.length > 0 ? await act(sessions, isGroup) : undefined;
      } catch (error) {
        if (!isNotFound(error)) throw error;
        return tellWhatHappened(services, sessions, await services.registry.list({ state: 'all' }));
      }
    };
  const onMany = (
    state: Wanted['state'],
    purpose: string,
    act: (sessions: Session[], isGroup: boolean) => unknown,
  ): Handler => onChosen({ state, purpose, many: true }, act);
  const onOne =
    (
      state: Wanted['state'],
      purpose: string,
      act: (services: Services, session: Session) => unknown,
    ): Handler =>
    // Of a selection, the row that was clicked. A group's row stands for none of its sessions.
    (clicked) =>
      onChosen({ state, purpose, many: false }, ([session], isGroup) =>
        isGroup ? undefined : act(services, session as Session),
      )(clicked);
  const deleteGroup = (sessions: readonly Session[]): unknown =>
    sessions.length > 0 ? changes.delete(sessions, { asGroup: true }) : undefined;
  const onShownTrash = async (act: (sessions: Session[]) => unknown): Promise<unknown> => {
    const sessions = views.trash.shown(await model.trashed());
    return sessions.length > 0 ? act(sessions) : undefined;
  };
  const restore = onMany('tombstoned', 'restore', (sessions) => changes.restore(sessions));
  const purge = onMany('tombstoned', 'erase for good', (sessions) => changes.purge(sessions));

  const handlers: Record<string, Handler> = {
    open: onOne('all', 'read', (_services, session) => reader.open(session)),
    resume: onOne('live', 'resume', resume),
    rename: onOne('live', 'rename', rename),
    export: onMany('all', 'export', (sessions) => exportSessions(services, sessions)),
    reveal: onOne('all', 'reveal', revealFiles),
    copyId: onChosen({ state: 'all', purpose: 'copy its ID', many: false }, copyIds),
    pin: onMany('live', 'pin', (sessions) => pin(services, sessions, true)),
    unpin: onMany('live', 'unpin', (sessions) => pin(services, sessions, false)),

    delete: onMany('live', 'move to the Trash', (sessions, asGroup) =>
      changes.delete(sessions, { asGroup }),
    ),
    deletePermanently: onMany('live', 'erase for good', (sessions, asGroup) =>
      changes.delete(sessions, { asGroup, purge: true }),
    ),
    redact: onMany('all', 'redact', (sessions) => redact(services, sessions)),
    shrink: onMany('live', 'shrink', (sessions) => shrink(services, sessions)),
    relinkProject: async (...args) => {
      const rows = await invokedRows(services, args);
      return relink(services, rows && sessionsIn(rows));
    },
    pack: onMany('all', 'pack', (sessions) => pack(services, sessions)),
    unpack: () => unpack(services),
    cancelScheduled: (...args) => cancelScheduled(services, args),
    deleteProject: async (...args) => {
      const rows = await invokedRows(services, args);
      return deleteGroup(rows ? sessionsIn(rows) : await pickProject(services));
    },
    deleteGroup: async (...args) =>
      deleteGroup(sessionsIn((await invokedRows(services, args)) ?? [])),
    deleteShown: async () => deleteGroup(views.sessions.shown(await model.live())),
    deleteFound: () => deleteGroup(search.hits.filter(({ state }) => state === 'live')),

    restore,
    restoreGroup: restore,
    restoreShown: () => onShownTrash((sessions) => changes.restore(sessions)),
    purge,
    purgeGroup: purge,
    purgeShown: () => onShownTrash((sessions) => changes.purge(sessions)),
    emptyTrash: () => changes.emptyTrash(),
    retryCleanups: () => changes.retryCleanups(),

    search: () => search.ask(),
    stopSearch: () => search.stop(),
    closeSearch: () => search.close(),
    cleanUp: () => offerTidying(services, tidying),
    showStorage: () => storage.open(),
    findSecrets: () => findSecrets(services, secrets),
    protectSessions: () => protection.open(),
    setUpRetention,

    groupBy: () => chooseGrouping(views.sessions),
    sortBy: () => chooseOrder(views.sessions),
    filter: () => typeFilter(views.sessions),
    filterByAgent: () => chooseAgents(views.sessions),
    clearFilter: () => views.sessions.setFilter({}),
    groupTrashBy: () => chooseGrouping(views.trash),
    sortTrashBy: () => chooseOrder(views.trash),
    filterTrash: () => typeFilter(views.trash),
    filterTrashByAgent: () => chooseAgents(views.trash),
    clearTrashFilter: () => views.trash.setFilter({}),
    refresh: () => {
      model.sizes.distrust();
      model.projects.forget();
      return model.refresh();
    },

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
