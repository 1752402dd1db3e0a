import { describeSecret, ROTATE } from '../../core/wording';
import type { Remaining, Rewriting } from '../../model/result';
import { unique } from '../../system/collections';
import { abbreviateHome } from '../../system/environment';
import { countOf, oneLine } from '../../system/text';
import { forHtml } from '../escape';
import { notifyError } from '../notifications';
import { reveal } from '../reveal';
import type { Services } from '../services';
import { Page, paragraphs } from './page';

export interface Aftermath {
  /** What was done, in a sentence. */
  done?: string;
  secrets: NonNullable<Rewriting['secrets']>;
  places: Remaining[];
  warnings: string[];
}

/** After a redaction or a purge: the keys to rotate, and where they still stand. */
export function showKeysToRotate(
  services: Services,
  { done, secrets, places, warnings }: Aftermath,
): void {
  const paths = unique(places.map(({ path }) => path));
  const verdict =
    paths.length > 0
      ? `They still stand, or may, in ${countOf(paths.length, 'place')}`
      : `They stand nowhere else in ${warnings.length === 0 ? "your agents' stores or the Trash" : 'what could be searched'}`;
  const page = new Page('traces', 'Rotate These Keys', ({ action, value }) => {
    const path = action === 'reveal' ? paths[Number(value)] : undefined;
    if (path) reveal(path).catch((error: unknown) => notifyError(services, error));
  });
  const placeHtml = (path: string, index: number): string => {
    const reasons = unique(
      places.flatMap((place) => (place.path === path ? oneLine(place.why) : [])),
    );
    return `<li>${forHtml(reasons.join(' '))}
      <div class="quiet">${forHtml(oneLine(abbreviateHome(services.machine, path)))}
      <button class="link" data-action="reveal" data-value="${index}">Reveal</button></div></li>`;
  };
  page.show(`
    <header><h1>Rotate these keys</h1>${paragraphs([done, ROTATE])}</header>
    <main>
      <ul>${unique(secrets.map(describeSecret))
        .map((key) => `<li><code>${forHtml(key)}</code></li>`)
        .join('')}</ul>
      <h2>${verdict}</h2>
      ${paragraphs(warnings, 'warning')}
      <ul>${paths.map(placeHtml).join('')}</ul>
      ${paragraphs(['Your projects, shell history and backups were not searched.'])}
    </main>`);
}
