import * as vscode from 'vscode';
import type { Session, SessionState } from '../model/result';
import { abbreviateHome } from '../system/environment';
import { forLabel } from './escape';
import { notify } from './notifications';
import { pickMany, pickOne, type PickOptions } from './quick-pick';
import type { Services } from './services';
import { groupByProject } from './sidebar/groups';
import { iconOf, summaryOf } from './sidebar/rows';
import { totalOf } from './sidebar/sizes';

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
  services.model.sizes.request(sessions);
  return sessions;
}

export async function pickSessions(
  services: Services,
  { state, purpose, many, only }: Wanted,
): Promise<Session[]> {
  const { sizes } = services.model;
  const sessions = await candidates(services, state, only);
  if (sessions.length === 0) return [];
  const describe = (session: Session): string => summaryOf(sizes.applyTo(session));
  const items = sessions.map((session) => ({
    label: forLabel(session.title),
    iconPath: iconOf(session.agent),
    description: describe(session),
    detail: forLabel(
      `${abbreviateHome(services.machine, session.cwd ?? 'No project')} · ${session.sessionId}`,
    ),
    session,
  }));
  const picked = await (many ? pickMany : pickOne)(items, {
    placeholder: `Choose ${many ? 'sessions' : 'a session'} to ${purpose}`,
    follow: withSizes(services, ({ session }) => describe(session)),
  });
  return (picked ?? []).map(({ session }) => session);
}

/** Fills in the sizes that are measured while a picker is open. */
function withSizes<T extends vscode.QuickPickItem>(
  { model }: Services,
  describe: (item: T) => string,
): PickOptions<T>['follow'] {
  return (items, redraw) => {
    const subscription = model.sizes.onDidChange(() => {
      // Once only, since a redraw may take the highlight from under a key press.
      subscription.dispose();
      const stale = items.filter((item) => item.description !== describe(item));
      for (const item of stale) item.description = describe(item);
      if (stale.length > 0) redraw();
    });
    return subscription;
  };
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
  const { views, model } = services;
  const live = views.sessions.shown(await candidates(services, 'live'));
  await model.projects.learn(live);
  const describe = (sessions: Session[]): string =>
    totalOf(sessions.map((session) => model.sizes.applyTo(session)));
  const items = groupByProject(live, [], model.projects).map(
    ({ label, detail = '', sessions }) => ({
      label: forLabel(label),
      description: describe(sessions),
      detail: forLabel(detail),
      sessions,
    }),
  );
  if (items.length === 0) return [];
  const picked = await pickOne(items, {
    placeholder: 'Choose the project whose sessions to delete',
    follow: withSizes(services, ({ sessions }) => describe(sessions)),
  });
  return picked?.[0]?.sessions ?? [];
}
