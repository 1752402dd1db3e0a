import type { Question } from '../../core/controls';
import { forHtml } from '../escape';
import { button, Page } from './page';

/** Shows a list that is too long for a modal. Resolves to whether the person chose Continue. */
export function review(
  { message, consequence, lines }: Question,
  signal?: AbortSignal,
): Promise<boolean> {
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
      <main tabindex="0"><ol>${lines.map((line) => `<li>${forHtml(line)}</li>`).join('')}</ol></main>
      <footer>${button('continue', 'Continue', 'primary')}${button('cancel', 'Cancel')}</footer>`);
  });
}
