import { explainCause, explainExpiry } from '../../core/wording';
import { GONE_LABEL, type Session, type SessionDetail } from '../../model/result';
import { abbreviateHome, type Machine } from '../../system/environment';
import { countOf, formatBytes, formatDate, oneLine } from '../../system/text';
import { forHtml } from '../escape';
import { button, paragraphs } from './page';

/** The reader before it has any message. `view` marks the events that come from this page. */
export function readerHtml(session: Session, machine: Machine, view: number): string {
  const control = (id: string, label: string): string =>
    `<button id="${id}" class="secondary">${label}</button>`;
  return `${headerHtml(session, machine)}
    <nav>
      <p id="footprint" class="quiet">Finding its files…</p>
      <div class="buttons">
        ${control('start', 'Start')}${control('end', 'End')}
        <input id="find" type="text" aria-label="Find in this session" placeholder="Find in this session">
        ${control('previous', 'Previous')}${control('next', 'Next')}
        <span id="count" class="quiet" role="status"></span>
      </div>
      <p id="problem" class="warning" role="alert"></p>
      <progress id="busy" aria-label="Reading"></progress>
    </nav>
    <main tabindex="0" data-view="${view}">
      <button id="earlier" class="secondary" hidden>Show Earlier</button>
      <div id="sections"></div>
      <button id="later" class="secondary" hidden>Show Later</button>
      <button id="appendix" class="link" hidden>Show subagents and files that no turn mentions</button>
      <p id="empty" class="quiet" hidden>No conversation could be read from it.</p>
    </main>`;
}

export function headerHtml(session: Session, machine: Machine): string {
  const { title, agentName, cwd, branch, labels = [], updatedAt, pinned } = session;
  const facts = [
    agentName,
    cwd && abbreviateHome(machine, cwd),
    branch && `branch ${branch}`,
    ...labels.filter((label) => label !== GONE_LABEL),
    `last used ${formatDate(updatedAt)}`,
    pinned && 'pinned',
  ];
  const [alert, actions] = standingOf(session);
  return `<header id="header">
    <h1>${forHtml(title)}</h1>
    ${paragraphs([oneLine(facts.filter(Boolean).join(' · '))])}${paragraphs([alert], 'warning')}
    <div class="buttons">${actions}${button('export', 'Export…')}</div>
  </header>`;
}

/** What the person should know of a session's state, and the buttons that fit it. */
function standingOf(session: Session): [alert: string | undefined, buttons: string] {
  const { agentName, deletedAt, labels } = session;
  if (deletedAt) {
    const buttons = button('restore', 'Restore', 'primary') + button('purge', 'Purge…');
    const alerts = [explainCause(session), `In the Trash since ${formatDate(deletedAt)}.`];
    return [alerts.filter(Boolean).join(' '), buttons];
  }
  if (labels?.includes(GONE_LABEL))
    return [`${agentName} no longer has this session. This is what remains of it.`, ''];
  return [
    explainExpiry(session),
    button('resume', 'Resume', 'primary') + button('delete', 'Delete'),
  ];
}

export function footprintHtml(
  { footprint, files, bytes, state }: SessionDetail,
  machine: Machine,
): string {
  const rows = footprint.map(
    ({ path, action, bytes: size }) => `<tr>
      <td class="path">${forHtml(oneLine(abbreviateHome(machine, path)))}</td>
      <td class="size">${size === undefined ? '' : formatBytes(size)}</td>
      <td class="quiet">${forHtml(action)}</td>
    </tr>`,
  );
  const heading = state === 'live' ? 'What a delete takes' : 'What the Trash holds of it';
  return `<details id="footprint">
    <summary>${heading} <span class="quiet">${countOf(files, 'file')}, ${formatBytes(bytes)}</span></summary>
    <div><table>${rows.join('')}</table></div>
  </details>`;
}
