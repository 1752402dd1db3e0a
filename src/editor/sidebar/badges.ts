import * as vscode from 'vscode';
import type { Session } from '../../model/result';

// A session's state is a badge at the row's end, as in the Explorer, where no long title can cut it off.

const SCHEME = 'session-registry-state';
const WARNING = 'list.warningForeground';

const BADGES = {
  problem: { badge: '!', color: 'list.errorForeground' },
  scheduled: { badge: '×', color: WARNING },
  busy: { badge: '●', color: 'gitDecoration.addedResourceForeground' },
  open: { badge: '○', color: 'gitDecoration.addedResourceForeground' },
  pinned: { badge: '★' },
  expires: { badge: '◔', color: WARNING },
  protected: { badge: '✓' },
  vanished: { badge: 'V' },
  truncated: { badge: 'E' },
  shrunk: { badge: 'E' },
  unknown: { badge: '?' },
  trashed: { badge: 'D', color: 'gitDecoration.ignoredResourceForeground' },
} satisfies Record<string, { badge: string; color?: string }>;

type State = keyof typeof BADGES;

/** The most pressing first. A badge has room for two. */
function statesOf(session: Session, marksTrashed: boolean): State[] {
  const { problem, scheduled, activity, pinned, sweepsAt, deletedAt } = session;
  const states: (State | false)[] = [
    Boolean(problem) && 'problem',
    marksTrashed && deletedAt !== undefined && 'trashed',
    session.trashedBecause ?? false,
    scheduled === true && 'scheduled',
    activity !== 'closed' && activity,
    pinned === true && 'pinned',
    session.protected === true && 'protected',
    sweepsAt !== undefined && !pinned && activity === 'closed' && 'expires',
  ];
  return states.filter((state) => state !== false).slice(0, 2);
}

/** The address names the states and not the session, so its badge never has to be updated. */
export function badgeUri(session: Session, marksTrashed: boolean): vscode.Uri | undefined {
  const states = statesOf(session, marksTrashed);
  return states.length > 0
    ? vscode.Uri.from({ scheme: SCHEME, path: `/${states.join('+')}` })
    : undefined;
}

export function provideBadges(): vscode.Disposable {
  return vscode.window.registerFileDecorationProvider({
    provideFileDecoration({ scheme, path }) {
      if (scheme !== SCHEME) return undefined;
      const badges = (path.slice(1).split('+') as State[]).map((state) => BADGES[state]);
      const [color] = badges.flatMap((each) => ('color' in each ? each.color : []));
      return {
        badge: badges.map(({ badge }) => badge).join(''),
        color: color === undefined ? undefined : new vscode.ThemeColor(color),
      };
    },
  });
}
