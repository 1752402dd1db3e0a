import type { Inventory } from '../../core/tidy/inventory';
import { ageOf, AGES } from '../../core/tidy/ages';
import type { Session } from '../../model/result';
import { groupBy, sum } from '../../system/collections';
import { countOf, formatBytes, oneLine } from '../../system/text';
import { forHtml } from '../escape';
import { markOf, markSvg } from '../sidebar/agent-marks';
import type { ViewFilter } from '../sidebar/filter';
import { groupByProject } from '../sidebar/groups';
import type { Projects } from '../sidebar/projects';
import { bytesOf, totalOf } from '../sidebar/sizes';
import { paragraphs } from './page';

const MOST_PROJECTS = 12;
const MOST_SHRINKABLE = 5;

/** What a click on a bar shows. */
export type Target = ViewFilter | 'trash' | 'leftovers' | 'copies';

interface Bar {
  label: string;
  hint?: string;
  agent?: string;
  /** By agent. */
  bytes: Map<string, number>;
  total: string;
  target?: Target;
}

/** `targets` has an item for each bar, in the order of their `data-value`. */
export function storageHtml(
  inventory: Inventory,
  projects: Projects,
): { html: string; targets: (Target | undefined)[]; shrinkable: Session[] } {
  const { live, warnings } = inventory;
  const byAge = groupBy(live, (session) => ageOf(session));
  const agents = [...groupBy(live, ({ agentName }) => agentName)].map(([name, own]) => ({
    ...barOf(name, own, { agents: [name] }),
    agent: own[0]?.agent,
  }));
  const sections: Record<string, Bar[]> = {
    'Where it is': placeBars(inventory),
    'Live sessions by agent': largestFirst(agents),
    'By project': projectBars(live, projects),
    'By time since last use': AGES.map(([age]) => barOf(age, byAge.get(age) ?? [], { age })),
  };
  const bars = Object.values(sections).flat();
  const scale = 100 / Math.max(1, ...bars.map(sizeOf));
  const chart = Object.entries(sections).map(
    ([title, own]) =>
      `<h2>${title}</h2>${own.map((bar) => barHtml(bar, bars.indexOf(bar), scale)).join('')}`,
  );
  const shrinkable = live
    .filter((session) => session.shrinkable)
    .sort((one, other) => other.bytes - one.bytes)
    .slice(0, MOST_SHRINKABLE);
  const html = `<main id="storage">
    <h1>Storage</h1>${paragraphs([summaryOf(inventory)])}${paragraphs(warnings.slice(0, 3).map(oneLine), 'warning')}
    ${chart[0]}${shrinkableHtml(shrinkable)}${chart.slice(1).join('')}
  </main>`;
  return { html, targets: bars.map(({ target }) => target), shrinkable };
}

function shrinkableHtml(sessions: readonly Session[]): string {
  const rows = sessions.map(
    ({ title, bytes }, index) => `<div class="large">
      <span class="name">${forHtml(title)}</span> <span class="quiet">${formatBytes(bytes)}</span>
      <button id="shrink-${index}" class="link" data-action="shrink" data-value="${index}" aria-label="Shrink ${forHtml(title)}">Shrink…</button>
    </div>`,
  );
  return rows.length > 0 ? `<h2>Large sessions that may shrink</h2>${rows.join('')}` : '';
}

function summaryOf({ live, leftovers, trashed, safetyCopies, otherBytes }: Inventory): string {
  const inSessions =
    bytesOf([...live, ...leftovers, ...trashed]) + sum(Object.values(safetyCopies.bytes));
  const whole = otherBytes
    ? `${formatBytes(inSessions + sum(Object.values(otherBytes)))} in all, of which sessions take ${formatBytes(inSessions)}.`
    : `Sessions take ${formatBytes(inSessions)}.`;
  const freed =
    trashed.length > 0 ? ` Emptying the Trash frees ${formatBytes(bytesOf(trashed))}.` : '';
  return `${whole}${freed} Click a row to see its sessions.`;
}

function barOf(label: string, sessions: readonly Session[], target?: Target): Bar {
  const byAgent = [...groupBy(sessions, ({ agent }) => agent)];
  return {
    label,
    bytes: new Map(byAgent.map(([agent, own]) => [agent, bytesOf(own)])),
    total: sessions.length > 0 ? totalOf(sessions) : 'none',
    target: sessions.length > 0 ? target : undefined,
  };
}

function sizeOf({ bytes }: Bar): number {
  return sum(bytes.values());
}

function largestFirst<B extends Bar>(bars: B[]): B[] {
  return bars.sort((one, other) => sizeOf(other) - sizeOf(one));
}

function placeBars({ live, leftovers, trashed, safetyCopies, otherBytes }: Inventory): Bar[] {
  const inCopies = sum(Object.values(safetyCopies.bytes));
  return [
    barOf('Live sessions', live, {}),
    {
      ...barOf('Leftovers', leftovers, 'leftovers'),
      hint: 'What is left of sessions that no longer exist. Clean Up takes it.',
    },
    { ...barOf('Trash', trashed, 'trash'), hint: 'Only a purge frees this space.' },
    {
      label: 'Safety copies',
      hint: 'Compressed copies of the protected sessions.',
      bytes: new Map(Object.entries(safetyCopies.bytes)),
      total:
        inCopies > 0
          ? `${countOf(safetyCopies.sessions, 'session')} · ${formatBytes(inCopies)}`
          : 'none',
      target: 'copies',
    },
    {
      label: 'Other files',
      hint: "The rest of the agents' folders, such as settings, plugins, logs and shared files.",
      bytes: new Map(Object.entries(otherBytes ?? {})),
      total: otherBytes ? formatBytes(sum(Object.values(otherBytes))) : 'measuring…',
    },
  ];
}

function projectBars(live: readonly Session[], projects: Projects): Bar[] {
  const all = largestFirst(
    groupByProject(live, [], projects).map(({ label, detail, sessions }) => ({
      ...barOf(label, sessions, { project: projects.pathOf(sessions[0] as Session) }),
      hint: detail,
      sessions,
    })),
  );
  if (all.length <= MOST_PROJECTS + 1) return all;
  const others = all.splice(MOST_PROJECTS);
  return [
    ...all,
    barOf(
      `${others.length} other projects`,
      others.flatMap(({ sessions }) => sessions),
    ),
  ];
}

/** All bars have one scale, and are split by agent in the colours of the agents' marks. */
function barHtml(
  { label, hint = label, agent, bytes, total, target }: Bar,
  index: number,
  scale: number,
): string {
  let left = 0;
  const pieces = [...bytes.keys()].sort().map((each) => {
    const width = (bytes.get(each) ?? 0) * scale;
    return `<rect fill="${markOf(each).color}" x="${(left += width) - width}%" width="${width}%" height="100%"/>`;
  });
  return `<button id="bar-${index}" class="bar" data-action="bar" data-value="${index}" title="${forHtml(oneLine(hint))}" ${target ? '' : 'disabled'}>
    <span class="name">${agent ? markSvg(agent) : ''}${forHtml(oneLine(label))}</span>
    <svg class="share" aria-hidden="true">${pieces.join('')}</svg>
    <span class="quiet">${total}</span>
  </button>`;
}
