import assert from 'node:assert/strict';
import { PiStore } from '../../fixtures/pi';
import { newHome } from '../../support/home';
import { isReadAndSearched, SAID } from '../../support/reading';

describe('Pi: reading', () => {
  isReadAndSearched((home) => {
    const store = new PiStore(home);
    store.fullSession('Another');
    const fullOutputPath = store.tempFile('bash', SAID.aside);
    return store
      .blank()
      .prompt(SAID.user)
      .tool(SAID.toolInput, SAID.toolOutput, { fullOutputPath })
      .reply(SAID.assistant);
  });

  it('gives commands, thinking, errors and summaries their voices, and no system prompt', async () => {
    const home = newHome();
    const { id } = new PiStore(home)
      .blank()
      .message('user', { content: 'A plain string' })
      .message('user', {
        content: [
          { type: 'text', text: 'See' },
          { type: 'image', data: 'AAAA' },
        ],
      })
      .message('bashExecution', { command: 'ls', output: 'cart.js' })
      .message('assistant', {
        content: [{ type: 'thinking', thinking: 'Hm' }],
        errorMessage: 'Overloaded',
      })
      .add('compaction', { summary: 'So far' })
      .add('custom_message', { customType: 'todo', content: 'From an extension' });
    const { messages } = await home.registry().read({ ref: { id } });
    assert.deepEqual(
      messages.map(({ role, text }) => `${role}: ${text}`),
      [
        'user: A plain string',
        'user: See\n[image]',
        'user: !ls',
        'tool-result: cart.js',
        'thinking: Hm',
        'note: Overloaded',
        'note: So far',
        'note: From an extension',
      ],
    );
  });
});
