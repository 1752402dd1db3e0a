import MarkdownIt from 'markdown-it';
import type { Image } from '../../core/read/one-message';
import type { PageMessage } from '../../core/read/read';
import { asideOf, headingOf, isSpoken } from '../../core/wording';
import { APPENDIX, type Address } from '../../model/message';
import { countOf, formatDate, oneLine, shorten } from '../../system/text';
import { forHtml } from '../escape';
import type { Excerpt, Piece } from './reader-protocol';

const PREVIEW_LENGTH = 160;

// No HTML and no images. A link is only ever to the web, and VS Code asks before it opens one.
const markdown = new MarkdownIt({ html: false, breaks: true }).disable('image');
markdown.validateLink = (address: string): boolean => /^https?:\/\//i.test(address);

/** Consecutive messages of one subagent, and those that were undone, share a fold. */
export function messagesHtml(messages: readonly PageMessage[]): string {
  const runs: [PageMessage, ...PageMessage[]][] = [];
  for (const message of messages) {
    const run = runs.at(-1);
    if (run && asideOf(run[0]) === asideOf(message) && !beginsAppendix(message)) run.push(message);
    else runs.push([message]);
  }
  return runs.map(runHtml).join('');
}

export function imageHtml({ mediaType, data }: Image): string {
  return `<img alt="An image from the session" src="${forHtml(`data:${mediaType};base64,${data}`)}">`;
}

/** The next part of a long message, and a button for what is still left out. */
export function excerptHtml(text: string, { address, start, end }: Excerpt): string {
  return `<pre>\n${forHtml(text)}</pre>${gapButton(address, start + text.length, end)}`;
}

/** Of the button that asks for it, whose place it takes. */
export function idOf(piece: Piece): string {
  return `${piece.kind}-${keyOf(piece.address)}-${piece.kind === 'image' ? piece.index : piece.start}`;
}

/** As `reader.js` spells it. */
function keyOf({ offset, index }: Address): string {
  return `${offset}-${index}`;
}

function beginsAppendix({ address }: PageMessage): boolean {
  return address.offset === APPENDIX && address.index === 0;
}

function runHtml(run: [PageMessage, ...PageMessage[]]): string {
  const [first] = run;
  const heading = beginsAppendix(first) ? '<h2>Subagents and files that no turn mentions</h2>' : '';
  const [aside, body] = [asideOf(first), run.map(messageHtml).join('')];
  if (!aside) return heading + body;
  const preview = `${countOf(run.length, 'message')} · ${previewOf(first.text)}`;
  return `${heading}<details class="fold" id="fold-${keyOf(first.address)}">
    <summary>${forHtml(aside)} <span class="quiet">${forHtml(preview)}</span></summary>${body}
  </details>`;
}

function messageHtml(message: PageMessage): string {
  const { role, text, at, address, images = [], omitted = 0, omittedBefore = 0 } = message;
  const heading = forHtml(headingOf(message));
  const marks = `id="at-${keyOf(address)}" data-message${omitted + omittedBefore > 0 ? ' data-cut' : ''}`;
  const shownEnd = omittedBefore + text.length;
  const body = [
    gapButton(address, 0, omittedBefore),
    `<div class="text">${textHtml(message)}</div>`,
    gapButton(address, shownEnd, shownEnd + omitted),
    ...images.map((_, index) => pieceButton({ kind: 'image', address, index }, 'Show Image')),
  ].join('');
  if (isSpoken(message)) {
    const time = at === undefined ? '' : formatDate(new Date(at).toISOString());
    return `<article class="${role}" ${marks}>
      <h2>${heading} <span class="quiet">${time}</span></h2>${body}
    </article>`;
  }
  return `<details class="turn" ${marks}>
    <summary>${heading} <span class="quiet">${forHtml(previewOf(text))}</span></summary>${body}
  </details>`;
}

/** Only the agent writes Markdown. A prompt is shown as it was typed. */
function textHtml({ role, text }: PageMessage): string {
  if (role === 'assistant') return markdown.render(text);
  // HTML drops the first line break of a `pre`.
  return role === 'user' ? forHtml(text) : `<pre>\n${forHtml(text)}</pre>`;
}

function gapButton(address: Address, start: number, end: number): string {
  const label = `Show More (${countOf(end - start, 'character')} left out)`;
  return start < end ? pieceButton({ kind: 'excerpt', address, start, end }, label) : '';
}

function pieceButton(piece: Piece, label: string): string {
  const request = forHtml(JSON.stringify(piece));
  return `<button id="${idOf(piece)}" class="secondary" data-piece="${request}">${label}</button> `;
}

function previewOf(text: string): string {
  return shorten(oneLine(text.slice(0, 2 * PREVIEW_LENGTH)), PREVIEW_LENGTH);
}
