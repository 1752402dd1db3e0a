import * as vscode from 'vscode';
import type { Activity, PendingCleanup, Session } from '../core/results';
import { sum } from '../system/collections';
import { countOf, formatAge, formatBytes, formatDate, oneLine } from '../system/text';
import { forLabel } from './escape';
import { isGroup, isSession, type Group, type Node } from './groups';

const MARKS: Record<Activity, { icon: string; color?: string; word?: string }> = {
  closed: { icon: 'comment-discussion' },
  open: { icon: 'circle-large-filled', color: 'charts.green', word: 'open' },
  busy: { icon: 'play-circle', color: 'charts.orange', word: 'busy' },
  unknown: { icon: 'question', color: 'charts.yellow', word: 'maybe open' },
};

export function totalOf(sessions: readonly Session[]): string {
  return `${countOf(sessions.length, 'session')} · ${formatBytes(sum(sessions.map(({ bytes }) => bytes)))}`;
}

export function summaryOf(session: Session): string {
  const { activity, agentName, bytes, deletedAt, problem, updatedAt } = session;
  const facts = deletedAt
    ? [problem && 'needs attention', formatDate(deletedAt), formatBytes(bytes), agentName]
    : [MARKS[activity].word, formatAge(updatedAt, new Date()), formatBytes(bytes), agentName];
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

function sessionRow(session: Session): vscode.TreeItem {
  const { icon, color } = session.problem
    ? { icon: 'warning', color: 'problemsWarningIcon.foreground' }
    : MARKS[session.activity];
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
    contextValue: session.state,
    accessibilityInformation: { label: `${label}, ${description}` },
  };
}

export function tooltipOf(session: Session): vscode.MarkdownString {
  const facts: [string, string | null | undefined][] = [
    ['Problem', session.problem],
    ['Agent', [session.agentName, ...(session.labels ?? [])].join(', ')],
    ['In use', MARKS[session.activity].word],
    ['Project', session.cwd],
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
