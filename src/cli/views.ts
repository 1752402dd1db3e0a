import type { Diagnosis } from '../core/doctor';
import type { Suggestions } from '../core/tidy/suggest';
import { expiryOf, nameOf, totalOf } from '../core/wording';
import type { Hit, Session, SessionDetail } from '../model/result';
import { groupBy, sum, unique } from '../system/collections';
import { abbreviateHome } from '../system/environment';
import { countOf, formatAge, formatBytes, formatDate, oneLine } from '../system/text';
import type { Surroundings } from './surroundings';
import { renderTable, type Column } from './table';

const SHORT_ID = 8;

export function sessionTable(
  sessions: readonly Session[],
  { env, terminal }: Surroundings,
): string[] {
  const inTrash = sessions.every(({ state }) => state === 'tombstoned');
  const shortId = idShortener(sessions.map(({ sessionId }) => sessionId));
  const hasTwins = unique(sessions.map(({ sessionId }) => sessionId)).length < sessions.length;
  const columns: (Column<Session> | false)[] = [
    {
      heading: 'ID',
      cell: ({ sessionId }) => (terminal.output.isTTY ? shortId(sessionId) : sessionId),
    },
    inTrash &&
      hasTwins && {
        heading: 'DELETION',
        cell: ({ deletionId = '' }) => deletionId.slice(0, SHORT_ID),
      },
    { heading: 'AGENT', cell: ({ agent }) => agent },
    inTrash
      ? {
          heading: 'DELETED',
          cell: ({ deletedAt, updatedAt }) => formatDate(deletedAt ?? updatedAt),
        }
      : { heading: 'USED', cell: ({ updatedAt }) => formatAge(updatedAt, env.now()) },
    { heading: 'SIZE', cell: ({ bytes }) => formatBytes(bytes), alignRight: true },
    { heading: 'PROJECT', cell: ({ cwd }) => abbreviateHome(env, cwd ?? '-'), shrinkTo: 22 },
    {
      heading: 'TITLE',
      cell: (session) => `${markOf(session, env.now())}${session.title}`,
      shrinkTo: 16,
    },
  ];
  return [
    ...renderTable(
      sessions,
      columns.filter((column) => column !== false),
      terminal.output.columns,
    ),
    '',
    totalOf(sessions),
  ];
}

function markOf(session: Session, now: Date): string {
  const { activity, problem, pinned, subagents } = session;
  const marks = [
    problem && 'stuck',
    activity !== 'closed' && activity,
    pinned && 'pinned',
    subagents && `+${countOf(subagents.length, 'subagent')}`,
    expiryOf(session, now),
  ];
  return marks.map((mark) => (mark ? `[${mark}] ` : '')).join('');
}

export function hitView(hit: Hit, { env, terminal }: Surroundings): string[] {
  const { sessionId, agent, title, updatedAt, snippets } = hit;
  const bold = (text: string): string =>
    terminal.output.hasColors?.() ? `\x1b[1m${text}\x1b[22m` : text;
  return [
    oneLine(`${sessionId} · ${agent} · ${formatAge(updatedAt, env.now())} · ${title}`),
    ...snippets.map(
      ({ role, text, start, end }) =>
        `  ${role}: ${text.slice(0, start)}${bold(text.slice(start, end))}${text.slice(end)}`,
    ),
    '',
  ];
}

export function suggestionsView(suggestions: Suggestions): string[] {
  return [
    ...renderTable(suggestions.groups, [
      { heading: 'GROUP', cell: ({ id }) => id },
      { heading: 'SESSIONS', cell: ({ sessions }) => String(sessions.length), alignRight: true },
      {
        heading: 'SIZE',
        cell: ({ sessions }) => formatBytes(sum(sessions.map(({ bytes }) => bytes))),
        alignRight: true,
      },
      { heading: 'WHAT', cell: ({ title, explanation }) => `${title}. ${explanation}` },
    ]),
    '',
    ...sparedNotes(suggestions),
    'To move groups to the trash, name them: session-registry cleanup empty leftovers',
  ];
}

export function sparedNotes({ spared: { pinned, inUse } }: Suggestions): string[] {
  return [
    ...(pinned > 0 ? [`Skipped because pinned: ${countOf(pinned, 'session')}.`] : []),
    ...(inUse > 0 ? [`Skipped because in use: ${countOf(inUse, 'session')}.`] : []),
  ];
}

/** Shortens an id only as far as it stays unique among those listed. */
function idShortener(ids: readonly string[]): (id: string) => string {
  const byStart = groupBy(unique(ids), (id) => id.slice(0, SHORT_ID));
  return (id) => (byStart.get(id.slice(0, SHORT_ID))?.length === 1 ? id.slice(0, SHORT_ID) : id);
}

export function detailView(detail: SessionDetail, { env }: Surroundings): string[] {
  const facts: [string, string | undefined][] = [
    ['Title', detail.title],
    ['ID', detail.sessionId],
    ['Agent', detail.agentName],
    ['Project', detail.cwd ?? undefined],
    ['Branch', detail.branch],
    ['State', [detail.state, detail.activity, ...(detail.labels ?? [])].join(', ')],
    ['Last used', formatDate(detail.updatedAt)],
    [
      'Deleted',
      detail.deletedAt && `${formatDate(detail.deletedAt)} (deletion ${detail.deletionId})`,
    ],
    ['Location', detail.location],
    ['Problem', detail.problem],
    ['Size', `${countOf(detail.files, 'file')}, ${formatBytes(detail.bytes)}`],
    ['Subagents', detail.subagents.join(', ')],
    ...detail.forks.map((fork): [string, string] => [
      { fork: 'Fork', source: 'Fork of', copy: 'Copy' }[fork.relation],
      `${nameOf(fork)}, ${fork.state}`,
    ]),
  ];
  const footprint = renderTable(detail.footprint, [
    {
      heading: 'SIZE',
      cell: ({ bytes }) => (bytes === undefined ? '' : formatBytes(bytes)),
      alignRight: true,
    },
    { heading: 'ON DELETE', cell: ({ action }) => action },
    { heading: 'PATH', cell: ({ path }) => abbreviateHome(env, path) },
  ]);
  return [
    ...facts.flatMap(([name, value]) => (value ? `${name.padEnd(11)}${oneLine(value)}` : [])),
    '',
    ...footprint,
  ];
}

export function diagnosisView(diagnosis: Diagnosis): string[] {
  const { home, trash, agents, interrupted, pendingCleanups, warnings } = diagnosis;
  const section = (heading: string, items: readonly string[]): string[] =>
    items.length === 0 ? [] : ['', heading, ...items.map((item) => `  ${oneLine(item)}`)];
  return [
    `Home   ${home}`,
    `Trash  ${trash.folder} (${countOf(trash.sessions, 'session')}, ${formatBytes(trash.bytes)})`,
    '',
    ...agents.flatMap(({ name, sessions, stores }) => [
      `${name}: ${stores.length === 0 ? 'not found' : countOf(sessions, 'session')}`,
      ...stores.flatMap(({ path, notes }) => [
        `  ${oneLine(path)}`,
        ...notes.map((note) => `    ${oneLine(note)}`),
      ]),
    ]),
    ...section(
      'Needs attention',
      interrupted.map(({ sessionId, reason }) => `${sessionId}: ${reason}`),
    ),
    ...section(
      'Pending cleanups',
      pendingCleanups.map(({ sessionId, reason }) => `${sessionId}: ${reason}`),
    ),
    ...section('Warnings', warnings),
    ...(diagnosis.healthy ? ['', 'No problems found.'] : []),
  ];
}
