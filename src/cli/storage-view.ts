import type { Storage, Total } from '../core/tidy/storage';
import { abbreviateHome } from '../system/environment';
import { formatBytes } from '../system/text';
import type { Surroundings } from './surroundings';
import { renderTable } from './table';
import { sessionRows, shrinkNotes } from './views';

const MOST_PROJECTS = 12;

export function storageView(storage: Storage, surroundings: Surroundings): string[] {
  const { env, terminal } = surroundings;
  const { bytes, live, leftovers, trash, byAgent, byProject, byAge, largest } = storage;
  const table = (heading: string, rows: (Total & { name: string })[]): string[] =>
    rows.length === 0
      ? []
      : [
          '',
          ...renderTable(
            rows,
            [
              { heading: '  SIZE', cell: (row) => formatBytes(row.bytes), alignRight: true },
              { heading: 'SESSIONS', cell: (row) => String(row.sessions), alignRight: true },
              { heading, cell: (row) => row.name, shrinkTo: 16, keepsEnd: true },
            ],
            terminal.output.columns,
          ),
        ];
  const others = byProject.length - MOST_PROJECTS;
  return [
    `${formatBytes(bytes)} in all, with every file of each session.`,
    ...table('WHERE', [
      { name: 'Live', ...live },
      { name: 'Leftovers (see cleanup)', ...leftovers },
      { name: 'Trash (a purge frees it)', ...trash },
      { name: 'Safety copies', ...storage.safetyCopies },
    ]),
    ...table(
      'AGENT',
      byAgent.map((each) => ({ ...each, name: each.agent })),
    ),
    ...table(
      'PROJECT',
      byProject
        .slice(0, MOST_PROJECTS)
        .map((each) => ({ ...each, name: abbreviateHome(env, each.project ?? 'No project') })),
    ),
    ...(others > 0 ? [`And ${others} more.`] : []),
    ...table(
      'SINCE LAST USE',
      byAge.filter(({ sessions }) => sessions > 0).map((each) => ({ ...each, name: each.age })),
    ),
    ...(largest.length > 0 ? ['', 'The largest:', ...sessionRows(largest, surroundings)] : []),
    ...shrinkNotes(largest),
  ];
}
