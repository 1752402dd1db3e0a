import * as vscode from 'vscode';
import { serveChat } from './editor/agents/chat';
import { registerCommands } from './editor/commands';
import { storageOf } from './editor/own-chats';
import { runRetention } from './editor/retention';
import { SafetyNet } from './editor/safety-net';
import { syncStorageSettings } from './editor/settings';
import { SearchView } from './editor/sidebar/search-view';
import { SessionModel } from './editor/sidebar/session-model';
import { Views } from './editor/sidebar/views';
import { startUp } from './editor/startup';
import { remindOfTrash } from './editor/trash-reminder';
import { reportTrashSetting } from './editor/trash-setting';
import { RegistryClient } from './ipc/worker/client';
import { environmentOf, thisMachine } from './machine';

/** For the tests that run in the extension host. It is no public API. */
export interface Internals {
  views: Views;
}

export function activate(context: vscode.ExtensionContext): Internals {
  const plainMachine = { ...thisMachine(), editor: storageOf(context) };
  const machine = environmentOf(plainMachine);
  const log = vscode.window.createOutputChannel('Session Registry', { log: true });
  const client: RegistryClient = new RegistryClient({
    script: context.asAbsolutePath('dist/worker.js'),
    machine: plainMachine,
    log: (level, message) => log[level](message),
    onChange: () => model.invalidate(),
  });
  const { registry } = client;
  const model = new SessionModel(registry, log, machine);
  const views = new Views(model, context.workspaceState);
  const search = new SearchView({ registry, model });
  const services = { extension: context, registry, model, views, search, log, machine };
  const net = new SafetyNet(services);

  context.subscriptions.push(
    log,
    client,
    model,
    views,
    search,
    net,
    registerCommands(services, net),
    syncStorageSettings(services, {
      retentionDays: () => runRetention(services),
      safetyNet: async () => void net.restart(),
      safetyNetLimitMB: async () => void net.restart(),
      trash: () => reportTrashSetting(services),
      trashRoot: () => reportTrashSetting(services),
    }),
    remindOfTrash(services),
    serveChat(services),
    startUp(services),
  );
  return { views };
}
