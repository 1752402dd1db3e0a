/* global host */
const checklist = JSON.parse(document.querySelector('main').dataset.checklist);
const { sizes, groups, isFilling } = checklist;
const buttons = document.querySelectorAll('button.go');
const sections = [...document.querySelectorAll('details')];
const indexesOf = (group) => group.rows.map(({ index }) => index);
const ticked = new Set(checklist.ticked);

function element(tag, properties, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

function tick(indexes, on) {
  for (const index of indexes) ticked[on ? 'add' : 'delete'](index);
  host.postMessage({ action: 'ticked', value: [...ticked] });
  redraw();
}

function redraw() {
  groups.forEach((group, place) => {
    const count = indexesOf(group).filter((index) => ticked.has(index)).length;
    const box = sections[place].querySelector('summary input');
    box.checked = count > 0 && count === group.rows.length;
    box.indeterminate = count > 0 && !box.checked;
  });
  for (const box of document.querySelectorAll('label input'))
    box.checked = ticked.has(Number(box.value));
  const megabytes = [...ticked].reduce((total, index) => total + sizes[index], 0) / 1e6;
  const size =
    megabytes < 0.1 ? 'under 0.1' : megabytes.toLocaleString('en-US', { maximumFractionDigits: 1 });
  document.getElementById('total').textContent =
    ticked.size === 0
      ? 'Nothing is ticked.'
      : `${ticked.size.toLocaleString('en-US')} ticked, ${size} MB`;
  for (const button of buttons) button.disabled = ticked.size === 0 || isFilling;
}

function linkTo(link, subject) {
  if (!link || isFilling) return '';
  const button = element(
    'button',
    { className: 'link', ariaLabel: `${link.label} ${subject}` },
    link.label,
  );
  button.dataset.action = link.action;
  return button;
}

function rowOf({ index, title, facts, link, details }) {
  const box = element('input', { type: 'checkbox', value: index, ariaLabel: `${title} ${facts}` });
  box.addEventListener('change', () => tick([index], box.checked));
  const read = element('button', { className: 'link', ariaLabel: `Read ${title}` }, 'Read');
  Object.assign(read.dataset, { action: 'read', value: index });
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

groups.forEach((group, place) => {
  const section = sections[place];
  const box = section.querySelector('summary input');
  box.addEventListener('change', () => tick(indexesOf(group), box.checked));
  // Rows are made when a group is first opened, since there can be thousands.
  const fill = () => {
    if (!section.open || section.children.length > 1) return;
    for (const row of group.rows) section.append(rowOf(row));
    redraw();
  };
  section.addEventListener('toggle', () => {
    fill();
    const unfolded = sections.flatMap((each, index) => (each.open ? index : []));
    host.postMessage({ action: 'unfolded', value: unfolded });
  });
  fill();
});

for (const button of buttons)
  button.addEventListener('click', () =>
    host.postMessage({ action: button.id, value: [...ticked] }),
  );
redraw();
