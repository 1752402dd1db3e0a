import * as vscode from 'vscode';
import { registryHome } from '../../system/environment';
import { messageOf } from '../../system/errors';
import { SERVER_NAME } from '../../tools/names';
import type { Services } from '../services';
import { workspacePaths } from '../workspace';
import { runtimeOf } from './connect';

interface Server {
  command: string;
  args: string[];
  env: Record<string, string>;
}

interface CursorServers {
  registerServer(config: { name: string; server: Server }): unknown;
  unregisterServer(name: string): unknown;
}

declare module 'vscode' {
  export const cursor: { mcp?: Partial<CursorServers> } | undefined;
}

export interface ServerProvider extends vscode.Disposable {
  /** The editor sees the server until this is disposed. */
  offer(): vscode.Disposable;
}

/** The provider that the manifest promises. Throws in an editor that has no such API. */
export function provideServer(services: Services): ServerProvider {
  const changed = new vscode.EventEmitter<void>();
  let isOffered = false;
  const registration = vscode.lm.registerMcpServerDefinitionProvider('sessionRegistry.mcp', {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions: () => (isOffered ? [definitionOf(services)] : []),
  });
  const setOffered = (value: boolean): void => {
    isOffered = value;
    changed.fire();
  };
  return {
    offer() {
      setOffered(true);
      return new vscode.Disposable(() => setOffered(false));
    },
    dispose: () => [changed, registration].forEach((each) => void each?.dispose()),
  };
}

/** `undefined` in any other editor. */
export function registerWithCursor(services: Services): vscode.Disposable | undefined {
  const servers = vscode.cursor?.mcp;
  if (!servers?.registerServer) return undefined;
  const settle = (answer: unknown): void =>
    void Promise.resolve(answer).catch((error: unknown) =>
      services.log.warn(`Cursor refused the MCP server: ${messageOf(error)}`),
    );
  settle(servers.registerServer({ name: SERVER_NAME, server: serverOf(services) }));
  return new vscode.Disposable(() => settle(servers.unregisterServer?.(SERVER_NAME)));
}

function serverOf(services: Services): Server {
  const { executable, script } = runtimeOf(services);
  const env = { ELECTRON_RUN_AS_NODE: '1', SESSION_REGISTRY_HOME: registryHome(services.machine) };
  return { command: executable, args: [script, 'mcp'], env };
}

function definitionOf(services: Services): vscode.McpStdioServerDefinition {
  const { command, args, env } = serverOf(services);
  const { version } = runtimeOf(services);
  const server = new vscode.McpStdioServerDefinition(
    'Session Registry',
    command,
    args,
    env,
    version,
  );
  // The server takes its working folder for the project ".".
  const [only, ...others] = workspacePaths();
  if (only && others.length === 0) server.cwd = vscode.Uri.file(only);
  return server;
}
