const host = acquireVsCodeApi();

document.addEventListener('click', ({ target }) => {
  const { action, value } = target.closest('[data-action]')?.dataset ?? {};
  if (action) host.postMessage({ action, value });
});

window.addEventListener('message', ({ data: { id, html } }) => {
  const element = document.getElementById(id);
  if (element) element.outerHTML = html;
  document.dispatchEvent(new Event('replaced'));
});

host.postMessage({ action: 'ready' });
