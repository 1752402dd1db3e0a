/* global morphdom */
const host = acquireVsCodeApi();

document.addEventListener('click', ({ target, detail: clicks }) => {
  // The second half of a double click could hit what the first has moved under the mouse.
  if (clicks > 1) return;
  const { action, value } = target.closest('[data-action]')?.dataset ?? {};
  if (action) host.postMessage({ action, value });
});

function update(element, wanted) {
  const focused = document.activeElement?.id;
  morphdom(element, wanted);
  // An element that had to move has lost the keyboard.
  if (focused && document.hasFocus())
    document.getElementById(focused)?.focus({ preventScroll: true });
}

window.addEventListener('message', ({ data: { kind, id, html } }) => {
  const element = id && document.getElementById(id);
  if (!element) return;
  if (kind === 'replace') element.outerHTML = html;
  if (kind === 'update') update(element, html);
});

host.postMessage({ action: 'ready' });
