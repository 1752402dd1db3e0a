const host = acquireVsCodeApi();

document.addEventListener('click', ({ target }) => {
  const { action, value } = target.closest('[data-action]')?.dataset ?? {};
  if (action) host.postMessage({ action, value });
});

window.addEventListener('message', ({ data: { id, html } }) => {
  const element = id && document.getElementById(id);
  if (element) element.outerHTML = html;
});

host.postMessage({ action: 'ready' });
