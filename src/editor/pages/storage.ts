import * as vscode from 'vscode';
import { ageOf, AGES } from '../../core/tidy/storage';
import type { Session } from '../../model/result';
import { groupBy } from '../../system/collections';
import { formatBytes } from '../../system/text';
import { forHtml } from '../escape';
import { withControls } from '../progress';
import type { Services } from '../services';
import type { ViewFilter } from '../sidebar/filter';
import { groupByProject } from '../sidebar/groups';
import { bytesOf, totalOf } from '../sidebar/rows';
import { button, Page, paragraphs } from './page';

const MOST_PROJECTS = 12;

interface Bar {
  label: string;
  hint?: string;
  sessions: Session[];
  /** What a click shows. */
  target?: ViewFilter | 'trash';
}

export async function showStorage(services: Services): Promise<void> {
  const { sessions, warnings } = await withControls(() =>
    services.registry.list({ state: 'all', measure: true }),
  );
  const live = sessions.filter(({ state }) => state === 'live');
  const trashed = sessions.filter(({ state }) => state === 'tombstoned');
  const agents = largestFirst(
    [...groupBy(live, ({ agentName }) => agentName)].map(([label, own]) => ({
      label,
      sessions: own,
      target: { agents: [label] },
    })),
  );
  const byAge = groupBy(live, (session) => ageOf(session));
  const sections: Record<string, Bar[]> = {
    'By agent': [...agents, { label: 'Trash', sessions: trashed, target: 'trash' }],
    'By project': projectBars(services, live),
    'By time since last use': AGES.map(([age]) => ({
      label: age,
      sessions: byAge.get(age) ?? [],
      target: { age },
    })),
  };
  const bars = Object.values(sections).flat();
  const chart = new Chart(
    agents.map(({ label }) => label),
    bars,
  );

  const page = new Page('storage', 'Storage', ({ action, value }) => {
    const { target } = action === 'bar' ? (bars[Number(value)] ?? {}) : {};
    if (action === 'cleanUp') void vscode.commands.executeCommand('sessionRegistry.cleanUp');
    if (target && target !== 'trash') services.views.setFilter(target);
    if (target)
      void vscode.commands.executeCommand(
        `sessionRegistry.${target === 'trash' ? 'trash' : 'sessions'}.focus`,
      );
  });
  const share = Math.round((100 * bytesOf(trashed)) / Math.max(1, bytesOf(sessions)));
  const summary = `${totalOf(sessions)}, with all their files. The Trash holds ${formatBytes(bytesOf(trashed))} of that (${share}%). Click a row to see its sessions.`;
  page.show(`
    <header><h1>Storage</h1>${paragraphs([summary])}${paragraphs(warnings.slice(0, 3), 'warning')}</header>
    <main>
      ${Object.entries(sections)
        .map(([title, own]) => chart.section(title, own))
        .join('')}
    </main>
    <footer>${button('cleanUp', 'Clean Up…', 'primary')}</footer>`);
}

function largestFirst(bars: Bar[]): Bar[] {
  const sizes = new Map(bars.map((bar) => [bar, bytesOf(bar.sessions)]));
  return bars.sort((one, other) => (sizes.get(other) ?? 0) - (sizes.get(one) ?? 0));
}

function projectBars({ machine }: Services, live: readonly Session[]): Bar[] {
  const all = largestFirst(
    groupByProject(live, [], machine).map(({ label, detail, sessions }) => ({
      label,
      hint: detail,
      sessions,
      target: { project: sessions[0]?.cwd ?? '' },
    })),
  );
  if (all.length <= MOST_PROJECTS + 1) return all;
  const others = all.splice(MOST_PROJECTS);
  return [
    ...all,
    {
      label: `${others.length} other projects`,
      sessions: others.flatMap(({ sessions }) => sessions),
    },
  ];
}

/** Bars on one scale, each split by agent in the colours of the first section. */
class Chart {
  private readonly scale: number;

  constructor(
    private readonly agents: readonly string[],
    private readonly bars: readonly Bar[],
  ) {
    this.scale = 100 / Math.max(1, ...bars.map(({ sessions }) => bytesOf(sessions)));
  }

  section(title: string, bars: readonly Bar[]): string {
    return `<h2>${title}</h2>${bars.map((bar) => this.row(bar)).join('')}`;
  }

  private row(bar: Bar): string {
    const { label, hint = label, sessions, target } = bar;
    const shares = groupBy(sessions, ({ state, agentName }) =>
      state === 'live' ? `series-${this.agents.indexOf(agentName)}` : 'trash',
    );
    let left = 0;
    const pieces = [...shares.keys()].sort().map((series) => {
      const width = bytesOf(shares.get(series) ?? []) * this.scale;
      return `<rect class="${series}" x="${(left += width) - width}%" width="${width}%" height="100%"/>`;
    });
    return `<button class="bar" data-action="bar" data-value="${this.bars.indexOf(bar)}" title="${forHtml(hint)}"
        ${target && sessions.length > 0 ? '' : 'disabled'}>
      <span class="name">${forHtml(label)}</span><svg aria-hidden="true">${pieces.join('')}</svg>
      <span class="quiet">${totalOf(sessions)}</span>
    </button>`;
  }
}
