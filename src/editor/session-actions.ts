import * as vscode from 'vscode';
import { problemWithName } from '../core/wording';
import type { Session } from '../model/result';
import { countOf, oneLine, shorten } from '../system/text';
import { Changes } from './changes';
import { notify } from './notifications';
import { actOnChat } from './own-chats';
import { refOf } from './refs';
import type { Services } from './services';
import { chosenSessions } from './sidebar/selection';
import { profileVariables } from './terminal-profile';

export async function resume(services: Services, session: Session): Promise<void> {
  const resumption = await services.registry.resumption(refOf(session));
  if ('advice' in resumption) return notify(services, 'Information', resumption.advice);
  if ('resource' in resumption) return actOnChat('reopen', resumption.resource);
  const dropped = (resumption.unset ?? []).map((name) => [name, null] as const);
  const env = { ...resumption.variables, ...Object.fromEntries(dropped) };
  // Through the person's shell, whose path and variables the agent usually runs with.
  const terminal = vscode.window.createTerminal({
    name: shorten(oneLine(session.title).replace(/[$`]/g, ''), 30),
    cwd: session.cwd ?? undefined,
    // Even an empty one takes the place of the terminal profile's.
    env: Object.keys(env).length > 0 ? { ...profileVariables(), ...env } : undefined,
  });
  terminal.show();
  terminal.sendText([resumption.program, ...resumption.args].join(' '));
}

export async function rename(services: Services, session: Session): Promise<void> {
  const title = await vscode.window.showInputBox({
    prompt: 'A new name for the session',
    value: session.title,
    validateInput: problemWithName,
  });
  if (title === undefined || title === session.title) return;
  const renamed = await services.registry.rename({ ref: refOf(session), title });
  await services.model.refresh();
  if (renamed === 'label' && title.trim())
    notify(
      services,
      'Information',
      `Renamed in Session Registry only. ${session.agentName} keeps its own name for it.`,
    );
}

export async function pin(services: Services, sessions: Session[], pinned: boolean): Promise<void> {
  await services.registry.pin({ refs: sessions.map(refOf), pinned });
  await services.model.refresh();
}

export async function cancelScheduled(services: Services, args: unknown[]): Promise<void> {
  const passes = ({ scheduled }: Session): boolean => scheduled === true;
  const only = { passes, ifNone: 'No delete is scheduled.' };
  const wanted = { state: 'live', purpose: 'keep', many: false, only } as const;
  const { sessions } = await chosenSessions(services, args, wanted);
  // A restore calls a scheduled delete off, and also serves if that has just taken place.
  const present = sessions.filter(passes).map((each) => services.model.successorOf(each) ?? each);
  if (present.length > 0) await new Changes(services).restore(present);
}

export async function copyIds(sessions: Session[]): Promise<void> {
  await vscode.env.clipboard.writeText(sessions.map(({ sessionId }) => sessionId).join('\n'));
  vscode.window.setStatusBarMessage(`Copied ${countOf(sessions.length, 'session ID')}`, 3000);
}
