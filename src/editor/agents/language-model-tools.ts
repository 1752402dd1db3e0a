import * as vscode from 'vscode';
import type manifest from '../../../package.json';
import type { Result } from '../../model/result';
import { resolveProject } from '../../system/environment';
import type { ToolContext } from '../../tools/definition';
import { offerUndo } from '../announce';
import { Changes } from '../changes';
import { confirmWithModal, onBehalfOf } from '../modal';
import { actOnChat } from '../own-chats';
import type { Services } from '../services';
import { setting } from '../settings';
import { workspacePaths } from '../workspace';

const ASKER = 'The chat agent';

/** From the manifest, so that the tools and their schemas load only when one is called. */
export function registerLanguageModelTools(services: Services): vscode.Disposable {
  // The editor's copy, since another in our bundle would slow every start.
  const { contributes } = services.extension.extension.packageJSON as typeof manifest;
  const registrations = contributes.languageModelTools.map(
    ({ name, toolReferenceName, displayName }) =>
      vscode.lm.registerTool(name, {
        prepareInvocation: () => prepare(toolReferenceName, displayName),
        invoke: (options, token) => invoke(services, toolReferenceName, options, token),
      }),
  );
  return vscode.Disposable.from(...registrations);
}

/** "Always Allow" skips this confirmation, so it guards nothing: the modal inside `invoke` does. */
function prepare(name: string, title: string): vscode.PreparedToolInvocation {
  const message =
    'Session Registry will list what would be erased for good, and ask you before it does.';
  return {
    invocationMessage: title,
    ...(/^(?:purge|redact)/.test(name) && { confirmationMessages: { title, message } }),
  };
}

function onlyWorkspaceFolder(): string {
  const [only, ...others] = workspacePaths();
  if (only && others.length === 0) return only;
  const open = only ? `several folders open: ${[only, ...others].join(', ')}` : 'no folder open';
  throw new Error(`This window has ${open}. Give the project's path.`);
}

async function invoke(
  services: Services,
  name: string,
  { input, toolInvocationToken }: vscode.LanguageModelToolInvocationOptions<unknown>,
  token: vscode.CancellationToken,
): Promise<vscode.LanguageModelToolResult> {
  const [{ TOOLS }, { callTool, textOf }, { ROOM }] = await Promise.all([
    import('../../tools'),
    import('../../tools/definition'),
    import('../../tools/room'),
  ]);
  const tool = TOOLS.find((each) => each.name === name);
  if (!tool) throw new Error(`There is no tool ${name}.`);
  const cancellation = new AbortController();
  const subscription = token.onCancellationRequested(() => cancellation.abort());
  if (token.isCancellationRequested) cancellation.abort();
  const context: ToolContext = {
    registry: services.registry,
    controls: {
      signal: cancellation.signal,
      editor: actOnChat,
      confirm: (question, signal) => confirmWithModal(onBehalfOf(ASKER, question), signal),
    },
    // The token is opaque, but it is the only thing that names the calling chat.
    caller: { meta: { toolInvocationToken: JSON.stringify(toolInvocationToken) } },
    resolveProject: (given) => resolveProject(services.machine, given, onlyWorkspaceFolder),
    room: ROOM,
    confirmDelete: setting('confirmDelete'),
    onChanged: ({ outcomes }: Result) => {
      services.model.invalidate();
      offerUndo(
        services,
        outcomes.filter(({ outcome }) => outcome === 'deleted'),
        new Changes(services),
        ASKER,
      );
    },
  };
  const reply = await callTool(tool, input, context);
  subscription.dispose();
  if (reply.isError && !reply.data) throw new Error(reply.summary);
  return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(textOf(reply))]);
}
