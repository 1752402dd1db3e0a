import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { QwenStore } from '../../fixtures/qwen-code';
import { write } from '../../support/files';
import { isReadAndSearched, liveAndTrashed, png, SAID } from '../../support/reading';
import { setUp } from './setup';

describe('Qwen Code: reading', () => {
  isReadAndSearched((home) => {
    const store = new QwenStore(home);
    store.session();
    const chat = store.begin().prompt(SAID.user).tool({ command: SAID.toolInput }, SAID.toolOutput);
    store.subagent(chat, SAID.aside);
    return { id: chat.reply(SAID.assistant).id };
  });

  it('marks what was rewound, and tells what Qwen added from what was typed', async () => {
    const { home, store } = setUp();
    const chat = store.session('One');
    const kept = chat.records.length;
    chat.prompt('Two').reply('Wrong').rewindTo(kept).prompt('Three');
    chat.reply('Right', { text: 'Hmm', thought: true }).command('/compress');
    chat.system('chat_compression', {
      compressedHistory: [{ parts: [{ text: 'So far' }] }, { parts: [{ text: 'Right' }] }],
    });
    chat.add('user', { subtype: 'notification', message: { parts: [{ text: 'A task ended' }] } });
    assert.deepEqual((await liveAndTrashed(home, chat.id)).lines, [
      'user: One',
      'assistant: Done.',
      'user [undone]: Two',
      'assistant [undone]: Wrong',
      'user: Three',
      'thinking: Hmm',
      'assistant: Right',
      'note: /compress',
      'note: So far',
      'note: A task ended',
    ]);
  });

  it("has its pasted image and its subagent's long output, but no file that a tool only listed", async () => {
    const { home, store } = setUp();
    const image = write(
      store.path('tmp', 'clipboard', `clipboard-1-${randomUUID()}.png`),
      'pixels',
    );
    const chat = store.begin().prompt(`What is @${image}`);
    chat.tool({ command: 'ls' }, `me@host\n${store.output(chat, "Another's")}`);
    store.subagent(chat, 'Build').spill(store.output(chat, 'All of it', 'tool-results/call_0.txt'));
    const { lines, images } = await liveAndTrashed(home, chat.id);
    assert.deepEqual(images, [png('pixels')]);
    assert.match(lines.join('\n'), /\[general-purpose-call_\w+\]: All of it\ntool-result\(agent\)/);
    assert.doesNotMatch(lines.join('\n'), /Another's/);
  });
});
