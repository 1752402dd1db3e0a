import * as vscode from 'vscode';
import type { Session, SessionState } from '../model/result';
import { abbreviateHome } from '../system/environment';
import { forLabel } from './escape';
import { notify } from './notifications';
import type { Services } from './services';
import { groupByProject } from './sidebar/groups';
import { summaryOf, totalOf } from './sidebar/rows';

export interface Wanted {
  state: SessionState | 'all';
  /** Completes "Choose sessions to …". */
  purpose: string;
  many: boolean;
  /** Offers only these. */
  only?: { passes: (session: Session) => boolean; ifNone: string };
}

async function candidates(
  services: Services,
  state: Wanted['state'],
  only?: Wanted['only'],
): Promise<Session[]> {
  const { sessions: listed } = await services.registry.list({ state });
  const sessions = only ? listed.filter(only.passes) : listed;
  const ifNone = state === 'tombstoned' ? 'The Trash is empty.' : 'No sessions were found.';
  if (sessions.length === 0) notify(services, 'Information', only?.ifNone ?? ifNone);
  return sessions;
}

export async function pickSessions(
  services: Services,
  { state, purpose, many, only }: Wanted,
): Promise<Session[]> {
  const items = (await candidates(services, state, only)).map((session) => ({
    label: forLabel(session.title),
    description: summaryOf(session),
    detail: forLabel(
      `${abbreviateHome(services.machine, session.cwd ?? 'No project')} · ${session.sessionId}`,
    ),
    session,
  }));
  if (items.length === 0) return [];
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: `Choose ${many ? 'sessions' : 'a session'} to ${purpose}`,
    canPickMany: many,
    matchOnDescription: true,
    matchOnDetail: true,
  });
  return [picked ?? []].flat().map(({ session }) => session);
}

export async function askForDays(
  prompt: string,
  value: number,
  least: number,
): Promise<number | undefined> {
  const answer = await vscode.window.showInputBox({
    prompt,
    value: String(value),
    validateInput: (text) =>
      /^\d{1,5}$/.test(text.trim()) && Number(text) >= least
        ? undefined
        : `Give a whole number of days, ${least} or more.`,
  });
  return answer === undefined ? undefined : Number(answer);
}

/** The sessions that the filter shows of the project that the person picks. */
export async function pickProject(services: Services): Promise<Session[]> {
  const groups = groupByProject(
    services.views.shown(await candidates(services, 'live')),
    [],
    services.machine,
  );
  const items = groups.map(({ label, detail = '', sessions }) => ({
    label: forLabel(label),
    description: totalOf(sessions),
    detail: forLabel(detail),
    sessions,
  }));
  if (items.length === 0) return [];
  const options = {
    placeHolder: 'Choose the project whose sessions to delete',
    matchOnDetail: true,
  };
  return (await vscode.window.showQuickPick(items, options))?.sessions ?? [];
}
