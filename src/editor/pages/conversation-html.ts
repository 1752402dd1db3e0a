import MarkdownIt from 'markdown-it';
import type { ConversationPage } from '../../core/read/read';
import { headingOf, isSpoken } from '../../core/wording';
import { GONE_LABEL, type Session, type SessionDetail } from '../../model/result';
import { abbreviateHome, type Machine } from '../../system/environment';
import { countOf, formatBytes, formatDate, oneLine, shorten } from '../../system/text';
import { forHtml } from '../escape';
import { button, paragraphs } from './page';

const PREVIEW_LENGTH = 160;

// No HTML and no images. A link is only ever to the web, and VS Code asks before it opens one.
const markdown = new MarkdownIt({ html: false, breaks: true }).disable('image');
markdown.validateLink = (address: string): boolean => /^https?:\/\//i.test(address);

export function headerHtml(session: Session, machine: Machine): string {
  const { title, agentName, cwd, updatedAt, pinned } = session;
  const facts = [
    agentName,
    cwd && abbreviateHome(machine, cwd),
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
function standingOf({
  agentName,
  deletedAt,
  sweepsAt,
  labels,
}: Session): [alert: string | undefined, buttons: string] {
  if (deletedAt) {
    const buttons = button('restore', 'Restore', 'primary') + button('purge', 'Purge…');
    return [`In the Trash since ${formatDate(deletedAt)}.`, buttons];
  }
  if (labels?.includes(GONE_LABEL))
    return [`${agentName} no longer has this session. This is what remains of it.`, ''];
  return [
    sweepsAt && `${agentName} may remove it from ${formatDate(sweepsAt)}. Pin it to keep it.`,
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
  const heading = state === 'live' ? 'What a delete takes' : 'What the delete took';
  return `<details id="footprint">
    <summary>${heading} <span class="quiet">${countOf(files, 'file')}, ${formatBytes(bytes)}</span></summary>
    <table>${rows.join('')}</table>
  </details>`;
}

/** A page's messages, and the button that the next page takes the place of. */
export function messagesHtml({ messages, next }: ConversationPage): string {
  if (messages.length === 0) return paragraphs(['No conversation could be read from it.']);
  return (
    messages.map(messageHtml).join('') + (next === undefined ? '' : button('more', 'Show More'))
  );
}

function messageHtml(message: ConversationPage['messages'][number]): string {
  const { role, text, at, omitted } = message;
  const heading = forHtml(headingOf(message));
  const cut = paragraphs([
    omitted !== undefined && `${countOf(omitted, 'more character')} are in the export.`,
  ]);
  if (isSpoken(message)) {
    const time = at === undefined ? '' : formatDate(new Date(at).toISOString());
    return `<article class="${role}">
      <h2>${heading} <span class="quiet">${time}</span></h2>${markdown.render(text)}${cut}
    </article>`;
  }
  const preview = shorten(oneLine(text.slice(0, 2 * PREVIEW_LENGTH)), PREVIEW_LENGTH);
  return `<details class="turn">
    <summary>${heading} <span class="quiet">${forHtml(preview)}</span></summary><pre>${forHtml(text)}</pre>${cut}
  </details>`;
}
