import * as vscode from 'vscode';
import { expiryOf, explainCause, explainExpiry } from '../../core/wording';
import type { Activity, PendingCleanup, Session } from '../../model/result';
import { memoize } from '../../system/collections';
import { formatAge, formatBytes, formatDate, oneLine } from '../../system/text';
import { forLabel } from '../escape';
import type { Sought } from '../pages/reader-protocol';
import { markSvg } from './agent-marks';
import { badgeUri } from './badges';
import { isGroup, isSession, type Group, type Node } from './groups';
import { totalOf, wholeSizeOf } from './sizes';

const ACTIVITIES: Record<Activity, string | undefined> = {
  closed: undefined,
  open: 'open',
  busy: 'busy',
  unknown: 'maybe open',
};

const ARRIVALS = {
  deleted: 'deleted',
  vanished: 'vanished',
  truncated: 'earlier version, kept',
  shrunk: 'earlier version, kept',
};

/** What a row must say because nothing above it does. */
export interface RowContext {
  projectOf?: (session: Session) => string;
  /** Live and trashed sessions stand side by side. */
  isMixed?: boolean;
}

export const iconOf = memoize((agent: string) =>
  vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(markSvg(agent)).toString('base64')}`),
);

function sizeOf(session: Session): string | undefined {
  const bytes = wholeSizeOf(session);
  return bytes === undefined ? undefined : formatBytes(bytes);
}

export function summaryOf(session: Session, project?: string): string {
  const { activity, agentName, deletedAt, problem, updatedAt } = session;
  const now = new Date();
  const facts = deletedAt
    ? [
        problem && 'needs attention',
        project,
        `${ARRIVALS[session.trashedBecause ?? 'deleted']} ${formatAge(deletedAt, now)}`,
      ]
    : [
        session.scheduled && 'to Trash once closed',
        ACTIVITIES[activity],
        session.pinned && 'pinned',
        expiryOf(session, now),
        project,
        formatAge(updatedAt, now),
      ];
  return forLabel([...facts, sizeOf(session), agentName].filter(Boolean).join(' · '));
}

export function rowId(node: Node): string {
  if (isGroup(node)) return node.id;
  if (!isSession(node)) return `cleanup ${node.deletionId}`;
  return node.deletionId ?? `${node.agent} ${node.sessionId} ${node.location}`;
}

export function rowOf(node: Node, context: RowContext): vscode.TreeItem {
  if (isGroup(node)) return groupRow(node);
  return isSession(node) ? sessionRow(node, context) : cleanupRow(node);
}

function cleanupRow(cleanup: PendingCleanup): vscode.TreeItem {
  const { agent, sessionId, reason, paths } = cleanup;
  return {
    id: rowId(cleanup),
    label: 'Cleanup pending',
    description: forLabel(reason),
    tooltip: [`The ${agent} session ${sessionId} is purged, except in:`, ...paths, reason]
      .map(oneLine)
      .join('\n'),
    iconPath: new vscode.ThemeIcon('history'),
    contextValue: 'cleanup',
  };
}

function groupRow({
  id,
  label,
  detail,
  icon,
  expanded,
  isProject,
  isGone,
  sessions,
}: Group): vscode.TreeItem {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  return {
    id,
    label: forLabel(label),
    description: forLabel([totalOf(sessions), detail].filter(Boolean).join(' · ')),
    tooltip: `${oneLine(detail ?? label)}${isGone ? ' (not found)' : ''}\n${totalOf(sessions)}`,
    iconPath: typeof icon === 'string' ? new vscode.ThemeIcon(icon) : iconOf(icon.agent),
    collapsibleState: expanded ? Expanded : Collapsed,
    contextValue: isProject ? `project${isGone ? ' gone' : ''}` : 'group',
  };
}

export function openCommand(session: Session, sought?: Sought): vscode.Command {
  const target = sought ? { ...session, sought } : session;
  return { command: 'sessionRegistry.open', title: 'Read Session', arguments: [target] };
}

function sessionRow(session: Session, { projectOf, isMixed = false }: RowContext): vscode.TreeItem {
  const label = forLabel(session.title);
  const description = summaryOf(session, projectOf?.(session));
  return {
    id: rowId(session),
    label,
    description,
    iconPath: iconOf(session.agent),
    resourceUri: badgeUri(session, isMixed),
    contextValue: [session.state, session.pinned && 'pinned', session.scheduled && 'scheduled']
      .filter(Boolean)
      .join(' '),
    command: openCommand(session),
    accessibilityInformation: { label: `${label}, ${description}` },
  };
}

export function tooltipOf(session: Session): vscode.MarkdownString {
  const facts: [string, string | null | undefined][] = [
    ['Problem', session.problem],
    ['Agent', [session.agentName, ...(session.labels ?? [])].join(', ')],
    ['In use', ACTIVITIES[session.activity]],
    ['Scheduled', session.scheduled && 'goes to the Trash once it has closed'],
    ['Pinned', session.pinned ? 'bulk actions and retention skip it' : undefined],
    ['Protected', session.protected && 'it has a safety copy'],
    ['Why it is here', explainCause(session)],
    ['Expires', explainExpiry(session)],
    ['Project', session.cwd],
    ['Branch', session.branch],
    ['Last used', formatDate(session.updatedAt)],
    ['Deleted', session.deletedAt && formatDate(session.deletedAt)],
    ['Size', sizeOf(session)],
    ['ID', session.sessionId],
    ['Stored in', session.location],
  ];
  // A code block, since Markdown would make links of addresses in plain text.
  const tooltip = new vscode.MarkdownString().appendCodeblock(
    session.title.replaceAll('`', "'"),
    'plaintext',
  );
  for (const [name, value] of facts) {
    if (value)
      tooltip.appendMarkdown(`**${name}:** `).appendText(oneLine(value)).appendMarkdown('  \n');
  }
  return tooltip;
}
