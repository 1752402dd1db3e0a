/* global host */

// Keeps a few consecutive sections of the conversation loaded, around the place that is being read.

/** The offset of what follows the last turn. */
const APPENDIX = Number.MAX_SAFE_INTEGER;
/** A section that is farther from the screen is dropped. */
const FAR_PIXELS = 20_000;

const byId = (id) => document.getElementById(id);
const [main, sections] = [document.querySelector('main'), byId('sections')];
const view = Number(main.dataset.view);
const busyWith = new Set();
/** The one load that is awaited: its ticket, and what to do with the section. */
let awaited;
let tickets = 0;
let isAtEnd = false;

const send = (request) => host.postMessage({ action: 'request', value: { ...request, view } });
const messageAt = ({ offset, index }) => byId(`at-${offset}-${index}`);
const precedes = (one, other) => (one.offset - other.offset || one.index - other.index) < 0;
const topOf = (element) => element.getBoundingClientRect().top - main.getBoundingClientRect().top;
const beginsAppendix = (address) => address?.offset === APPENDIX && address.index === 0;

function showBusy(kind, isBusy) {
  if (isBusy) byId('problem').textContent = '';
  busyWith[isBusy ? 'add' : 'delete'](kind);
  byId('busy').hidden = busyWith.size === 0;
}

/** The first message or closed fold that is on the screen, and its address. */
function topMessage() {
  const edge = main.getBoundingClientRect().top;
  const element = [...sections.querySelectorAll('[data-message], .fold:not([open])')].find(
    (each) =>
      !each.parentElement.matches('.fold:not([open])') &&
      each.getBoundingClientRect().bottom > edge,
  );
  if (!element) return undefined;
  const [offset, index] = element.id.split('-').slice(1).map(Number);
  return { element, address: { offset, index } };
}

function request(place, use, wanted) {
  awaited = { ticket: ++tickets, use };
  showBusy('load', true);
  send({ kind: 'load', place, wanted, ticket: tickets });
}

function abandonLoad() {
  awaited = undefined;
  showBusy('load', false);
}

/** Loads another place of the conversation instead of what is there, and then calls `scroll`. */
function load(place, scroll, wanted) {
  const use = (section) => {
    sections.replaceChildren(section);
    showButtons();
    scroll();
  };
  request(place, use, wanted);
}

const scrollToEnd = () => (main.scrollTop = main.scrollHeight);
const goToStart = () => load('start', () => (main.scrollTop = 0));
const goToEnd = () => load('end', scrollToEnd);

function goToBookmark({ address, scrolled }) {
  load({ around: address }, () => {
    const message = messageAt(address);
    if (!message) return goToEnd();
    main.scrollTop += topOf(message.closest('.fold') ?? message) + scrolled;
  });
}

/** Changes the sections while the text on the screen stays where it is. */
function inPlace(change) {
  const top = topMessage()?.element;
  const before = top && topOf(top);
  change();
  showButtons();
  if (top && byId(top.id)) main.scrollTop += topOf(byId(top.id)) - before;
}

function showEarlier() {
  request({ before: sections.firstChild.facts.first }, (section) =>
    inPlace(() => {
      sections.prepend(section);
      while (topOf(sections.lastChild) > FAR_PIXELS && sections.children.length > 2)
        sections.lastChild.remove();
    }),
  );
}

function showLater(then) {
  request({ from: sections.lastChild.facts.next }, (section) => {
    inPlace(() => {
      sections.append(section);
      while (sections.children.length > 2 && topOf(sections.children[1]) < -FAR_PIXELS)
        sections.firstChild.remove();
    });
    then?.();
  });
}

/** New turns may fill more than one section. */
function keepUp() {
  scrollToEnd();
  if (!byId('later').hidden) showLater(keepUp);
}

/** Messages that have not changed stay as they are: unfolded, or with their images shown. */
function showNewTurns(from, facts) {
  const old = [...sections.children].find((each) => each.facts.endsTurns);
  if (awaited || !old || precedes(from, old.facts.first) || precedes(old.facts.first, from)) return;
  // It was read before a search loaded the section again, with another part of a cut message.
  if (facts.wanted !== old.facts.wanted) return;
  if (JSON.stringify([old.facts.html, old.facts.next]) === JSON.stringify([facts.html, facts.next]))
    return;
  const [section, wasAtEnd] = [sectionOf({ ...facts, hasEarlier: old.facts.hasEarlier }), isAtEnd];
  inPlace(() => {
    for (const fold of section.querySelectorAll('.fold')) fold.open = byId(fold.id)?.open;
    for (const message of section.querySelectorAll('[data-message]'))
      if (byId(message.id)?.source === message.source) message.replaceWith(byId(message.id));
    while (old.nextSibling && !beginsAppendix(facts.next)) old.nextSibling.remove();
    old.replaceWith(section);
  });
  if (wasAtEnd) keepUp();
  noteChange();
}

function sectionOf(facts) {
  const section = Object.assign(document.createElement('section'), {
    facts,
    innerHTML: facts.html,
  });
  for (const message of section.querySelectorAll('[data-message]'))
    message.source = message.outerHTML;
  return section;
}

function showButtons() {
  const [{ hasEarlier }, { next }] = [sections.firstChild.facts, sections.lastChild.facts];
  byId('earlier').hidden = !hasEarlier;
  byId('later').hidden = !next || beginsAppendix(next);
  byId('appendix').hidden = !beginsAppendix(next);
  byId('empty').hidden = Boolean(hasEarlier || next || sections.querySelector('[data-message]'));
}

// The next section loads as its button nears the screen.
const nearness = new IntersectionObserver(
  (entries) =>
    entries.forEach(({ isIntersecting, target }) => isIntersecting && !awaited && target.click()),
  { root: main, rootMargin: '600px' },
);

function noteChange() {
  nearness.disconnect();
  for (const id of ['earlier', 'later']) nearness.observe(byId(id));
  const tail = [...sections.children].find(({ facts }) => facts.endsTurns)?.facts;
  send({ kind: 'tail', tail: tail && { from: tail.first, wanted: tail.wanted } });
  notePlace();
  document.dispatchEvent(new Event('loaded'));
}

function notePlace() {
  if (main.clientHeight === 0 || !sections.lastChild) return;
  isAtEnd = byId('later').hidden && main.scrollHeight - main.scrollTop - main.clientHeight < 20;
  const top = isAtEnd ? undefined : topMessage();
  send({
    kind: 'bookmark',
    bookmark: top && { address: top.address, scrolled: -topOf(top.element) },
  });
}

window.addEventListener('message', ({ data }) => {
  if (data.view !== view) return;
  if (data.kind === 'open') return data.bookmark ? goToBookmark(data.bookmark) : goToEnd();
  if (data.kind === 'tail') return showNewTurns(data.from, data.section);
  // A failed look for new turns is tried again.
  if (data.kind === 'failed' && data.of !== 'tail') {
    if (data.of === 'load') awaited = undefined;
    showBusy(data.of, false);
    byId('problem').textContent = data.problem;
  }
  if (data.kind === 'section' && data.ticket === awaited?.ticket) {
    const { use } = awaited;
    abandonLoad();
    use(sectionOf(data.section));
    noteChange();
  }
});

byId('start').addEventListener('click', goToStart);
byId('end').addEventListener('click', goToEnd);
byId('earlier').addEventListener('click', showEarlier);
for (const id of ['later', 'appendix']) byId(id).addEventListener('click', () => showLater());
main.addEventListener('scroll', notePlace);
main.addEventListener('toggle', notePlace, true);
main.addEventListener('click', ({ target }) => {
  if (target.dataset.piece) send(JSON.parse(target.dataset.piece));
});
document.addEventListener('keydown', (event) => {
  const go = { Home: goToStart, End: goToEnd }[event.key];
  if (!go || event.shiftKey || event.target.matches('input')) return;
  event.preventDefault();
  go();
});
new ResizeObserver(() => isAtEnd && scrollToEnd()).observe(main);
