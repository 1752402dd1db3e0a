import type { Question } from '../../core/controls';
import { describeLeftOut } from '../../core/wording';
import { forHtml } from '../escape';
import { button, Page } from './page';

/** Shows a list that is too long for a modal. Resolves to whether the person chose Continue. */
export function review(question: Question, signal?: AbortSignal): Promise<boolean> {
  const { message, consequence, lines } = question;
  const [heading, ...leftOut] = describeLeftOut(question);
  const items = (texts: string[]): string =>
    texts.map((text) => `<li>${forHtml(text)}</li>`).join('');
  const refusals = heading
    ? `<h2 class="warning">${heading}</h2><ul>${items(leftOut)}</ul><h2>The rest:</h2>`
    : '';
  return new Promise((resolve) => {
    const page = new Page('review', 'Review Sessions', ({ action }) => {
      if (action === 'ready') return;
      resolve(action === 'continue');
      if (page.isOpen) page.close();
    });
    signal?.addEventListener('abort', () => page.close());
    page.show(`
      <header>
        <h1>${forHtml(message)}</h1>
        <p>${forHtml(consequence)} Continue leads to the final question.</p>
      </header>
      <main tabindex="0">${refusals}<ol>${items(lines)}</ol></main>
      <footer>${button('continue', 'Continue', 'primary')}${button('cancel', 'Cancel')}</footer>`);
  });
}
