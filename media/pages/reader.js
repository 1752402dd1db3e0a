// The next page loads as its button nears the screen.
const nearness = new IntersectionObserver(
  (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && target.click()),
  { root: document.querySelector('main'), rootMargin: '600px' },
);

function watchMore() {
  nearness.disconnect();
  const more = document.getElementById('more');
  if (more) nearness.observe(more);
}

document.addEventListener('replaced', watchMore);
watchMore();
