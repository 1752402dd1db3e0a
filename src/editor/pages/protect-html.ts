import type { SafetyNet as Which } from '../../core/config-keys';
import type { Stakes } from '../../core/protect/stakes';
import { describeRisk } from '../../core/wording';
import { countOf, formatBytes, oneLine } from '../../system/text';
import { forHtml } from '../escape';
import type { SafetyNet } from '../safety-net';
import { button, paragraphs } from './page';

const CHOICES: Record<Which, { button: string; state: string }> = {
  all: { button: 'Copy All Sessions', state: 'All sessions get a copy.' },
  pinned: { button: 'Copy Only Pinned Sessions', state: 'Only pinned sessions get a copy.' },
  off: { button: 'Turn Off and Remove the Copies', state: 'No session gets a copy.' },
};

export function progressHtml({
  progress,
  isPaused,
}: Pick<SafetyNet, 'progress' | 'isPaused'>): string {
  const content = isPaused
    ? `Copying is paused in this window. ${button('continue', 'Continue', 'link')}`
    : progress &&
      `${button('pause', 'Pause', 'link')} Copied ${progress.done} of ${progress.total}…`;
  return `<p id="progress" role="status">${content ?? ''}</p>`;
}

export function stakesHtml(stakes: Stakes): string {
  const { sweeps, warnings } = stakes;
  const risks = sweeps.filter(({ sessions }) => sessions > 0).map(riskOf);
  return `<main id="stakes">
    ${risks.length > 0 ? paragraphs(risks, 'lead') : paragraphs(['No agent will erase a session by itself in the next 30 days.'], 'lead')}
    ${paragraphs(warnings.slice(0, 3).map(oneLine), 'warning')}
    ${copiesHtml(stakes)}
    ${sweeps.length > 0 ? `<section><h2>The agents' own sweeps</h2>${sweeps.map(sweepHtml).join('')}</section>` : ''}
  </main>`;
}

function riskOf(sweep: Stakes['sweeps'][number]): string {
  const { sessions, unprotected } = sweep;
  if (unprotected === 0)
    return `${describeRisk(sweep)} ${sessions === 1 ? 'It has' : 'Each has'} a safety copy.`;
  return `${describeRisk(sweep)}${unprotected < sessions ? ` Without a safety copy: ${unprotected}.` : ''}`;
}

function copiesHtml({ safetyNet, copies, unprotected, limitBytes, noRoom }: Stakes): string {
  const now = `${CHOICES[safetyNet].state} Protected now: ${countOf(copies.sessions, 'session')}, in ${formatBytes(copies.bytes)}.`;
  const rest =
    unprotected.sessions > 0 &&
    `Copies of the other ${countOf(unprotected.sessions, 'session')} would take about ${formatBytes(unprotected.copyBytes)}.`;
  const choices = Object.entries(CHOICES)
    .filter(([which]) => which !== safetyNet)
    .map(([which, choice]) => choiceHtml('choose', which, choice.button, which === 'all'));
  return `<section>
    <h2>Safety copies</h2>
    ${paragraphs(['A compressed copy stays on this machine. If anything else removes the session, it turns up in the Trash. A purge erases the copy too.'])}
    ${paragraphs([[now, rest].filter(Boolean).join(' ')], 'state')}${paragraphs([noRoom], 'warning')}
    <p>Copying stops at ${formatBytes(limitBytes)}. ${button('limit', 'Change the limit…', 'link')}</p>
    <div class="buttons">${choices.join('')}</div>
  </section>`;
}

function sweepHtml({
  agent,
  agentName,
  sessions,
  canStop,
  canUndo,
}: Stakes['sweeps'][number]): string {
  const buttons = [
    canStop && choiceHtml('stopSweep', agent, `Turn Off ${agentName}'s Sweep…`),
    canUndo && choiceHtml('restoreSweep', agent, `Put ${agentName}'s Setting Back…`),
  ].filter(Boolean);
  const stopped =
    sessions > 0
      ? 'is changed, but another of its settings overrides that'
      : 'now keeps old sessions';
  const state = canStop
    ? `A setting of ${agentName} stops its sweep. You are shown the change first.`
    : canUndo
      ? `${agentName}'s setting ${stopped}.`
      : `${agentName}'s sweep cannot be turned off from here.`;
  return `${paragraphs([state], 'state')}<div class="buttons">${buttons.join('')}</div>`;
}

function choiceHtml(action: string, value: string, label: string, isPrimary = false): string {
  return `<button data-action="${action}" data-value="${forHtml(value)}" class="${isPrimary ? 'primary' : 'secondary'}">${forHtml(label)}</button>`;
}
