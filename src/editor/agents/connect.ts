import path from 'node:path';
import * as vscode from 'vscode';
import { version } from '../../../package.json';
import { CLIENTS } from '../../connect/clients';
import { Connection } from '../../connect/connection';
import { Launcher, type Runtime } from '../../connect/launcher';
import { notify } from '../notifications';
import type { Services } from '../services';

const OFFERED = 'offeredToConnect';
const WITH_SKILLS = 'Connect with Skills';

export function runtimeOf({ extension }: Services): Runtime {
  return { executable: process.execPath, script: extension.asAbsolutePath('dist/cli.js'), version };
}

async function launcherRuntime(services: Services): Promise<Runtime> {
  return { ...runtimeOf(services), variables: await services.registry.storeVariables() };
}

function installedAgents({ machine }: Services): Connection[] {
  // People who use only Claude Code's panel have no `claude` but the one inside its extension.
  const panel = vscode.extensions.getExtension('anthropic.claude-code');
  return Connection.findAll(
    machine,
    panel ? [path.join(panel.extensionPath, 'resources', 'native-binary')] : [],
  );
}

async function pickAgent(services: Services, placeHolder: string): Promise<Connection | undefined> {
  const items = installedAgents(services).map((agent) => ({
    label: agent.client.name,
    description: agent.program,
    agent,
  }));
  if (items.length > 0) return (await vscode.window.showQuickPick(items, { placeHolder }))?.agent;
  const programs = CLIENTS.map(({ program }) => program).join(', ');
  notify(services, 'Warning', `No agent was found. One of these must be on the PATH: ${programs}.`);
  return undefined;
}

function showChange(
  message: string,
  change: readonly string[],
  ...buttons: string[]
): Thenable<string | undefined> {
  return vscode.window.showInformationMessage(
    message,
    { modal: true, detail: change.join('\n\n') },
    ...buttons,
  );
}

function whileBusy(title: string, work: () => Promise<void>): Thenable<void> {
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title },
    work,
  );
}

export async function connectAgent(services: Services, chosen?: Connection): Promise<void> {
  const agent =
    chosen ?? (await pickAgent(services, 'Choose the agent that may delete and restore sessions'));
  if (!agent) return;
  const { name } = agent.client;
  const runtime = await launcherRuntime(services);
  const choice = await showChange(
    `Connect ${name} to Session Registry?`,
    await agent.describeConnect(runtime),
    WITH_SKILLS,
    'Connect',
  );
  if (choice === undefined) return;
  await whileBusy(`Connecting ${name}…`, () => agent.connect(runtime, choice === WITH_SKILLS));
  await services.extension.globalState.update(OFFERED, true);
  notify(services, 'Information', `${name} is connected. Its next session has the tools.`);
}

export async function disconnectAgent(services: Services): Promise<void> {
  const agent = await pickAgent(services, 'Choose the agent to disconnect');
  if (!agent) return;
  const { name } = agent.client;
  if (!(await showChange(`Disconnect ${name}?`, await agent.describeDisconnect(), 'Disconnect')))
    return;
  await whileBusy(`Disconnecting ${name}…`, () => agent.disconnect());
  notify(services, 'Information', `${name} is disconnected.`);
}

/** At start: keeps the launcher current, and offers once to connect Claude Code. */
export async function tendConnections(services: Services): Promise<void> {
  await new Launcher(services.machine).refresh(await launcherRuntime(services));
  const { globalState } = services.extension;
  if (globalState.get(OFFERED)) return;
  const claude = installedAgents(services).find(({ client }) => client.id === 'claude-code');
  if (!claude) return;
  await globalState.update(OFFERED, true);
  notify(
    services,
    'Information',
    'Claude Code can delete and restore sessions for you, and must ask before any purge.',
    {
      'Connect…': () => connectAgent(services, claude),
    },
  );
}
