const host = acquireVsCodeApi();

document.addEventListener('click', ({ target }) => {
  const { action, value } = target.closest('[data-action]')?.dataset ?? {};
  if (action) host.postMessage({ action, value });
});

window.addEventListener('message', ({ data: { id, html } }) => {
  const element = id && document.getElementById(id);
  if (!element) return;
  // What has not changed stays, or a click that has begun on it would be lost.
  const { content } = Object.assign(document.createElement('template'), { innerHTML: html });
  if (element.isEqualNode(content.firstElementChild)) return;
  // A page that follows changes must not jump, nor lose the keyboard's place.
  const [{ scrollTop }, focused] = [element, document.activeElement?.id];
  element.outerHTML = html;
  document.getElementById(id)?.scrollTo({ top: scrollTop });
  if (focused && document.hasFocus())
    document.getElementById(focused)?.focus({ preventScroll: true });
});

host.postMessage({ action: 'ready' });
