import * as vscode from 'vscode';
import { registryHome } from '../../system/environment';
import type { Services } from '../services';
import { setting } from '../settings';
import { workspacePaths } from '../sidebar/session-model';
import { runtimeOf } from './connect';
import { registerLanguageModelTools } from './language-model-tools';

/** Offers VS Code's chat the tools in one form only: it would list both, and a model would use both. */
export function serveChat(services: Services): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  let tools: vscode.Disposable | undefined;
  const apply = (): void => {
    tools?.dispose();
    tools =
      setting('chatTools') === 'languageModelTools'
        ? registerLanguageModelTools(services)
        : undefined;
    changed.fire();
  };
  apply();
  return vscode.Disposable.from(
    changed,
    { dispose: () => void tools?.dispose() },
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration('sessionRegistry.chatTools')) apply();
    }),
    vscode.lm.registerMcpServerDefinitionProvider('sessionRegistry.mcp', {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () =>
        setting('chatTools') === 'mcp' ? [serverOf(services)] : [],
    }),
  );
}

function serverOf(services: Services): vscode.McpStdioServerDefinition {
  const { executable, script, version } = runtimeOf(services);
  const variables = {
    ELECTRON_RUN_AS_NODE: '1',
    SESSION_REGISTRY_HOME: registryHome(services.machine),
  };
  const server = new vscode.McpStdioServerDefinition(
    'Session Registry',
    executable,
    [script, 'mcp'],
    variables,
    version,
  );
  // The server takes its working folder for the project ".".
  const [only, ...others] = workspacePaths();
  if (only && others.length === 0) server.cwd = vscode.Uri.file(only);
  return server;
}
