import type { Diagnosis } from '../core/doctor';
import type { Suggestions } from '../core/tidy/suggest';
import { causeOf, expiryOf, nameOf, totalOf } from '../core/wording';
import type { Hit, Session, SessionDetail } from '../model/result';
import { sum, unique } from '../system/collections';
import { abbreviateHome } from '../system/environment';
import { idShortener, SHORTEST_ID } from '../system/short-ids';
import { countOf, formatAge, formatBytes, formatDate, oneLine } from '../system/text';
import type { Surroundings } from './surroundings';
import { renderTable, type Column } from './table';

export function sessionTable(sessions: readonly Session[], surroundings: Surroundings): string[] {
  return [...sessionRows(sessions, surroundings), '', totalOf(sessions)];
}

export function sessionRows(
  sessions: readonly Session[],
  { env, terminal }: Surroundings,
): string[] {
  const inTrash = sessions.every(({ state }) => state === 'tombstoned');
  const isNarrow = terminal.output.columns < 100;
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
        cell: ({ deletionId = '' }) => deletionId.slice(0, SHORTEST_ID),
      },
    { heading: 'AGENT', cell: ({ agent }) => agent, isOptional: true },
    inTrash
      ? {
          heading: 'DELETED',
          cell: ({ deletedAt, updatedAt }) =>
            formatDate(deletedAt ?? updatedAt).slice(0, isNarrow ? 10 : undefined),
        }
      : { heading: 'USED', cell: ({ updatedAt }) => formatAge(updatedAt, env.now()) },
    {
      heading: 'SIZE',
      cell: ({ bytes }) => formatBytes(bytes),
      alignRight: true,
      isOptional: true,
    },
    {
      heading: 'PROJECT',
      cell: ({ cwd }) => abbreviateHome(env, cwd ?? '-'),
      shrinkTo: 14,
      keepsEnd: true,
      isOptional: true,
    },
    {
      heading: 'TITLE',
      cell: (session) => `${markOf(session, env.now(), isNarrow)}${session.title}`,
      shrinkTo: 18,
    },
  ];
  return renderTable(
    sessions,
    columns.filter((column) => column !== false),
    terminal.output.columns,
  );
}

/** In a narrow terminal, only each mark's first word: the title needs the room. */
function markOf(session: Session, now: Date, isNarrow = false): string {
  const { activity, problem, pinned, subagents, current, scheduled } = session;
  const marks = [
    problem && 'stuck',
    current ? 'current' : activity !== 'closed' && activity,
    scheduled && 'scheduled',
    causeOf(session),
    pinned && 'pinned',
    session.protected && !isNarrow && 'protected',
    subagents && `+${countOf(subagents.length, 'subagent')}`,
    expiryOf(session, now),
  ];
  return marks.map((mark) => (mark ? `[${isNarrow ? mark.split(' ')[0] : mark}] ` : '')).join('');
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

export function suggestionsView(suggestions: Suggestions, { terminal }: Surroundings): string[] {
  return [
    ...renderTable(
      suggestions.groups,
      [
        { heading: 'GROUP', cell: ({ id }) => id },
        { heading: 'SESSIONS', cell: ({ sessions }) => String(sessions.length), alignRight: true },
        {
          heading: 'SIZE',
          cell: ({ sessions }) => formatBytes(sum(sessions.map(({ bytes }) => bytes))),
          alignRight: true,
        },
        {
          heading: 'WHAT',
          cell: ({ title, explanation }) => `${title}. ${explanation}`,
          shrinkTo: 20,
        },
      ],
      terminal.output.columns,
    ),
    '',
    ...sparedNotes(suggestions),
    ...shrinkNotes(suggestions.groups.find(({ id }) => id === 'largest')?.sessions ?? []),
    'To move groups to the trash, name them: session-registry cleanup empty leftovers',
  ];
}

export function shrinkNotes(sessions: readonly Session[]): string[] {
  const large = sessions.find(({ shrinkable }) => shrinkable);
  return large
    ? [
        oneLine(
          `To keep a large session and make it smaller: session-registry shrink ${large.sessionId}`,
        ),
      ]
    : [];
}

export function sparedNotes({ spared: { pinned, inUse } }: Suggestions): string[] {
  return [
    ...(pinned > 0 ? [`Skipped because pinned: ${countOf(pinned, 'session')}.`] : []),
    ...(inUse > 0 ? [`Skipped because in use: ${countOf(inUse, 'session')}.`] : []),
  ];
}

export function detailView(detail: SessionDetail, { env, terminal }: Surroundings): string[] {
  const facts: [string, string | undefined][] = [
    ['Title', detail.title],
    ['ID', detail.sessionId],
    ['Agent', detail.agentName],
    ['Project', detail.cwd ?? undefined],
    ['Branch', detail.branch],
    [
      'State',
      [
        detail.state,
        causeOf(detail),
        detail.protected && 'protected',
        detail.activity,
        ...(detail.labels ?? []),
      ]
        .filter(Boolean)
        .join(', '),
    ],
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
  const footprint = renderTable(
    detail.footprint,
    [
      {
        heading: 'SIZE',
        cell: ({ bytes }) => (bytes === undefined ? '' : formatBytes(bytes)),
        alignRight: true,
      },
      { heading: 'ON DELETE', cell: ({ action }) => action, shrinkTo: 18 },
      {
        heading: 'PATH',
        cell: ({ path }) => abbreviateHome(env, path),
        shrinkTo: 24,
        keepsEnd: true,
      },
    ],
    terminal.output.columns,
  );
  return [
    ...facts.flatMap(([name, value]) => (value ? `${name.padEnd(11)}${oneLine(value)}` : [])),
    '',
    ...footprint,
  ];
}

export function diagnosisView(diagnosis: Diagnosis): string[] {
  const {
    home,
    trash,
    safetyCopies: copies,
    agents,
    interrupted,
    pendingCleanups,
    warnings,
  } = diagnosis;
  const section = (heading: string, items: readonly string[]): string[] =>
    items.length === 0 ? [] : ['', heading, ...items.map((item) => `  ${oneLine(item)}`)];
  return [
    `Home   ${home}`,
    `Trash  ${trash.folder} (${countOf(trash.sessions, 'session')}, ${formatBytes(trash.bytes)})`,
    `Safety net: ${copies.safetyNet} (${countOf(copies.sessions, 'session')}, ${formatBytes(copies.bytes)})`,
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
