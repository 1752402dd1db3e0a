/* global abandonLoad, byId, goToEnd, load, main, messageAt, precedes, sections, send, showBusy, topMessage, topOf, view */

// Find. The registry says which messages have the text, in the whole session, and the page marks it.

const TYPING_PAUSE_MS = 300;
/** More marks in one message would only slow the page. */
const MOST_MARKS = 1000;

const input = byId('find');
/** The registry's last answer, and the number of the message that the person is at. */
let found;
let current = 0;
let typing;

function findText() {
  clearTimeout(typing);
  found = undefined;
  for (const mark of sections.querySelectorAll('mark')) mark.replaceWith(mark.textContent);
  for (const message of sections.querySelectorAll('.marked'))
    message.classList.remove('marked', 'current');
  sections.normalize();
  byId('count').textContent = '';
  showBusy('find', true);
  send({ kind: 'find', text: input.value });
}

function markIn(message) {
  if (!message || message.classList.contains('marked')) return;
  message.classList.add('marked');
  const walker = document.createTreeWalker(message.querySelector('.text'), NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const matches = [...node.data.matchAll(new RegExp(found.pattern, 'giu'))].slice(0, MOST_MARKS);
    for (const { index, 0: text } of matches.reverse()) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + text.length);
      range.surroundContents(document.createElement('mark'));
    }
  }
}

function markAll() {
  for (const address of found?.addresses ?? []) markIn(messageAt(address));
}

/** A match inside Markdown's own signs has no mark, so the whole message is pointed out too. */
function pointOut(message, mark) {
  for (const each of sections.querySelectorAll('.current')) each.classList.remove('current');
  for (const each of [message, mark]) each?.classList.add('current');
  for (const fold of [message, message.closest('.fold')])
    if (fold?.matches('details')) fold.open = true;
  main.scrollTop += mark ? topOf(mark) - main.clientHeight / 2 : topOf(message);
}

function goToFound(number, step) {
  const { addresses, hasMore, text } = found;
  current = (number + addresses.length) % addresses.length;
  const address = addresses[current];
  byId('count').textContent =
    `Message ${current + 1} of ${addresses.length}${hasMore ? ' or more' : ''}`;
  const show = () => {
    const message = messageAt(address);
    if (!message || !found) return;
    markIn(message);
    pointOut(message, [...message.querySelectorAll('mark')].at(step < 0 ? -1 : 0));
  };
  abandonLoad();
  // Of a message that is cut, another part may be needed.
  if (messageAt(address)?.matches(':not([data-cut]), :has(mark)')) show();
  else load({ around: address }, show, text);
}

function move(step) {
  if (found?.text !== input.value || found.addresses.length === 0) return findText();
  const message = messageAt(found.addresses[current]);
  const marks = [...(message?.querySelectorAll('mark') ?? [])];
  const at = marks.findIndex((mark) => mark.classList.contains('current'));
  if (at >= 0 && marks[at + step]) pointOut(message, marks[at + step]);
  else goToFound(current + step, step);
}

function showFound(answer) {
  found = answer;
  showBusy('find', false);
  if (answer.addresses.length === 0) {
    byId('count').textContent = answer.text.trim() && 'No results';
    if (!sections.firstChild) goToEnd();
    return;
  }
  markAll();
  const top = topMessage()?.address;
  const onward = answer.addresses.findIndex((address) => !top || !precedes(address, top));
  goToFound(answer.chosen ?? Math.max(0, onward), 1);
}

window.addEventListener('message', ({ data }) => {
  if (data.view !== view) return;
  if (data.kind === 'seek') {
    input.value = data.text;
    findText();
  } else if (data.kind === 'found' && data.text === input.value) showFound(data);
});

document.addEventListener('loaded', markAll);
byId('next').addEventListener('click', () => move(1));
byId('previous').addEventListener('click', () => move(-1));
input.addEventListener('input', () => {
  clearTimeout(typing);
  typing = setTimeout(findText, TYPING_PAUSE_MS);
});
document.addEventListener('keydown', (event) => {
  const { key, target, shiftKey, ctrlKey, metaKey } = event;
  if (key === 'f' && (ctrlKey || metaKey)) {
    input.focus();
    input.select();
  } else if (key === 'F3' || (key === 'Enter' && target === input)) move(shiftKey ? -1 : 1);
  else if (key === 'Escape' && input.value) {
    input.value = '';
    findText();
  } else return;
  event.preventDefault();
});
