/* global host, update */
let checklist;
/** By row id. A tick made here counts, even if a new checklist was already on its way. */
const ticks = new Map();

const sectionsIn = (parent) => [...parent.querySelectorAll('details')];
const rowsOf = (section) => checklist.groups[sectionsIn(section.parentNode).indexOf(section)];
const tickedOf = (items) => items.filter(({ id }) => ticks.get(id));

function element(tag, properties, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

function showTicks() {
  for (const section of sectionsIn(document)) {
    const count = tickedOf(rowsOf(section)).length;
    const box = section.querySelector('summary input');
    box.checked = count > 0 && count === rowsOf(section).length;
    box.indeterminate = count > 0 && !box.checked;
  }
  for (const box of document.querySelectorAll('label input')) box.checked = ticks.get(box.value);
  const ticked = tickedOf(checklist.sessions);
  const megabytes = ticked.reduce((total, { bytes }) => total + bytes, 0) / 1e6;
  const size =
    megabytes < 0.1 ? 'under 0.1' : megabytes.toLocaleString('en-US', { maximumFractionDigits: 1 });
  document.getElementById('total').textContent =
    ticked.length === 0
      ? 'Nothing is ticked.'
      : `${ticked.length.toLocaleString('en-US')} ticked, ${size} MB`;
  for (const button of document.querySelectorAll('button.go'))
    button.disabled = ticked.length === 0 || checklist.isFilling;
}

function linkTo(link, subject) {
  if (!link || checklist.isFilling) return '';
  const button = element(
    'button',
    { className: 'link', ariaLabel: `${link.label} ${subject}` },
    link.label,
  );
  button.dataset.action = link.action;
  return button;
}

function rowOf({ id, title, facts, link, details }) {
  const box = element('input', { type: 'checkbox', value: id, ariaLabel: `${title} ${facts}` });
  const read = element('button', { className: 'link', ariaLabel: `Read ${title}` }, 'Read');
  Object.assign(read.dataset, { action: 'read', value: id });
  const lines = [
    element(
      'div',
      {},
      title,
      ' ',
      element('span', { className: 'quiet' }, facts),
      ' ',
      read,
      ' ',
      linkTo(link, title),
    ),
    ...details.map((each) =>
      element('div', {}, element('code', {}, each.text), ' ', linkTo(each.link, each.text)),
    ),
  ];
  return element('label', {}, box, element('div', {}, ...lines));
}

/** Only an open group gets its rows, since there can be thousands. */
function addRows(section) {
  if (!section.open || section.children.length > 1) return;
  for (const row of rowsOf(section)) section.append(rowOf(row));
}

window.addEventListener('message', ({ data }) => {
  if (data.kind !== 'checklist') return;
  checklist = data;
  for (const { id, isTicked } of checklist.sessions) if (!ticks.has(id)) ticks.set(id, isTicked);
  const wanted = element('div', { innerHTML: checklist.html }).firstChild;
  const before = sectionsIn(document);
  sectionsIn(wanted).forEach((section, place) => {
    section.open = before[place]?.open ?? section.open;
    addRows(section);
  });
  update(document.getElementById('checklist'), wanted);
  showTicks();
});

document.addEventListener(
  'toggle',
  ({ target }) => {
    addRows(target);
    showTicks();
  },
  { capture: true },
);

document.addEventListener('change', ({ target: box }) => {
  const isGroup = box.matches('summary input');
  const ids = isGroup ? rowsOf(box.closest('details')).map(({ id }) => id) : [box.value];
  for (const id of ids) ticks.set(id, box.checked);
  host.postMessage({ action: box.checked ? 'tick' : 'untick', value: ids });
  showTicks();
});

document.addEventListener('click', ({ target }) => {
  if (!target.matches('button.go')) return;
  const value = tickedOf(checklist.sessions).map(({ id }) => id);
  host.postMessage({ action: target.id, value });
});
