import * as vscode from 'vscode';
import { expiryOf } from '../../core/wording';
import type { Activity, PendingCleanup, Session } from '../../model/result';
import { sum } from '../../system/collections';
import { countOf, formatAge, formatBytes, formatDate, oneLine } from '../../system/text';
import type { Sought } from '../pages/reader-protocol';
import { forLabel } from '../escape';
import { isGroup, isSession, type Group, type Node } from './groups';

const WARNING = 'problemsWarningIcon.foreground';
const MARKS: Record<Activity, { icon: string; color?: string; word?: string }> = {
  closed: { icon: 'comment-discussion' },
  open: { icon: 'circle-large-filled', color: 'charts.green', word: 'open' },
  busy: { icon: 'play-circle', color: 'charts.orange', word: 'busy' },
  unknown: { icon: 'question', color: 'charts.yellow', word: 'maybe open' },
};

export function bytesOf(sessions: readonly Session[]): number {
  return sum(sessions.map(({ bytes }) => bytes));
}

export function totalOf(sessions: readonly Session[]): string {
  return `${countOf(sessions.length, 'session')} · ${formatBytes(bytesOf(sessions))}`;
}

export function summaryOf(session: Session): string {
  const { activity, agentName, bytes, deletedAt, problem, updatedAt } = session;
  const now = new Date();
  const facts = deletedAt
    ? [problem && 'needs attention', formatDate(deletedAt), formatBytes(bytes), agentName]
    : [
        session.scheduled && 'to Trash once closed',
        MARKS[activity].word,
        expiryOf(session, now),
        formatAge(updatedAt, now),
        formatBytes(bytes),
        agentName,
      ];
  return facts.filter(Boolean).join(' · ');
}

export function rowId(node: Node): string {
  if (isGroup(node)) return node.id;
  if (!isSession(node)) return `cleanup ${node.deletionId}`;
  return node.deletionId ?? `${node.agent} ${node.sessionId} ${node.location}`;
}

export function rowOf(node: Node): vscode.TreeItem {
  if (isGroup(node)) return groupRow(node);
  return isSession(node) ? sessionRow(node) : cleanupRow(node);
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

function groupRow(group: Group): vscode.TreeItem {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  return {
    id: group.id,
    label: forLabel(group.label),
    description: forLabel([totalOf(group.sessions), group.detail].filter(Boolean).join(' · ')),
    tooltip: oneLine(group.detail ?? group.label),
    iconPath: new vscode.ThemeIcon(group.icon),
    collapsibleState: group.expanded ? Expanded : Collapsed,
    contextValue: group.id.startsWith('project') ? 'project' : 'group',
  };
}

function markOf({ problem, activity, pinned, sweepsAt, scheduled }: Session): {
  icon: string;
  color?: string;
} {
  if (problem) return { icon: 'warning', color: WARNING };
  if (scheduled) return { icon: 'trash', color: WARNING };
  if (activity === 'closed' && pinned) return { icon: 'pinned' };
  return activity === 'closed' && sweepsAt ? { icon: 'watch', color: WARNING } : MARKS[activity];
}

export function openCommand(session: Session, sought?: Sought): vscode.Command {
  const target = sought ? { ...session, sought } : session;
  return { command: 'sessionRegistry.open', title: 'Read Session', arguments: [target] };
}

function sessionRow(session: Session): vscode.TreeItem {
  const { icon, color } = markOf(session);
  const label = forLabel(session.title);
  const description = summaryOf(session);
  return {
    id: rowId(session),
    label,
    description,
    iconPath: new vscode.ThemeIcon(
      icon,
      color === undefined ? undefined : new vscode.ThemeColor(color),
    ),
    contextValue: [session.state, session.pinned && 'pinned', session.scheduled && 'scheduled']
      .filter(Boolean)
      .join(' '),
    command: openCommand(session),
    accessibilityInformation: {
      label: `${label}, ${session.pinned ? 'pinned, ' : ''}${description}`,
    },
  };
}

export function tooltipOf(session: Session): vscode.MarkdownString {
  const facts: [string, string | null | undefined][] = [
    ['Problem', session.problem],
    ['Agent', [session.agentName, ...(session.labels ?? [])].join(', ')],
    ['In use', MARKS[session.activity].word],
    ['Scheduled', session.scheduled && 'goes to the Trash once it has closed'],
    ['Pinned', session.pinned ? 'bulk actions and retention skip it' : undefined],
    [
      'Expires',
      session.sweepsAt &&
        `${session.agentName} may remove it from ${formatDate(session.sweepsAt)}. Pin it to keep it.`,
    ],
    ['Project', session.cwd],
    ['Branch', session.branch],
    ['Last used', formatDate(session.updatedAt)],
    ['Deleted', session.deletedAt && formatDate(session.deletedAt)],
    [session.deletedAt ? 'Size' : 'Conversation', formatBytes(session.bytes)],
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
