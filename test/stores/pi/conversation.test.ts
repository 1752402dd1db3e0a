import assert from 'node:assert/strict';
import fs from 'node:fs';
import { SEEK_ABOVE } from '../../../src/agents/kit/conversation';
import { PiStore } from '../../fixtures/pi';
import { newHome } from '../../support/home';
import { liveAndTrashed, png } from '../../support/reading';

const text = (words: string) => ({ type: 'text', text: words });

describe('Pi: the whole conversation', () => {
  it('keeps an abandoned branch as undone, even one that begins inside a turn', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const fullOutputPath = store.tempFile('bash', 'All of it');
    const { id } = store
      .session('First')
      .prompt('Second')
      .tool('make', 'The end', { fullOutputPath })
      .goBack(2)
      .add('branch_summary', { summary: 'Tried make' })
      .reply('Another way')
      .add('label', { label: 'good' })
      .add('compaction', { summary: 'So far', systemMessage: { content: 'Rules' } });
    assert.deepEqual((await liveAndTrashed(home, id)).lines, [
      'user: First',
      'assistant: Done.',
      'user: Second',
      'tool-call(bash) [undone]: command: make',
      'tool-result(bash) [undone]: The end',
      'tool-result(bash) [undone]: All of it',
      'note: Tried make',
      'assistant: Another way',
      'note: Label: good',
      'note: So far',
    ]);
  });

  it('has commands as typed, what they expand to as notes, and marks for what is lost', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const skill = '<skill name="pdf" location="/s/SKILL.md">\nHow to\n</skill>';
    const file = '<file name="/shop/a.js">\ntotal\n</file>';
    const fullOutputPath = store.tempFile('bash', '1 2 3');
    const session = store
      .blank()
      .prompt(`${skill}\n\nSplit it`)
      .prompt(`${file}\nExplain`)
      .message('bashExecution', { command: 'seq 3', output: '3', fullOutputPath })
      .message('bashExecution', { command: 'top', cancelled: true, excludeFromContext: true });
    fs.appendFileSync(session.file, '{"type":"mess\n');
    session.message('assistant', {
      content: [{ type: 'thinking', thinking: '', redacted: true }],
      stopReason: 'aborted',
    });
    assert.equal((await home.registry().list()).sessions[0].title, '/skill:pdf Split it');
    assert.deepEqual((await liveAndTrashed(home, session.id)).lines, [
      'user: /skill:pdf Split it',
      `note: ${skill}`,
      'user: Explain',
      `note: ${file}`,
      'user: !seq 3',
      'tool-result(bash): 3',
      'tool-result(bash): 1 2 3',
      'user: !!top',
      'note: Interrupted.',
      'note: [Left out: 1 record that cannot be read.]',
      'thinking: [encrypted]',
      'note: Interrupted.',
    ]);
  });

  it('has its stored and pasted images', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const pasted = store.tempFile('clipboard', 'pasted', '.png');
    const content = [{ type: 'image', mimeType: 'image/png', data: btoa('read') }];
    const { id } = store
      .blank()
      .prompt(`See ${pasted}`)
      .message('toolResult', { toolName: 'read', content });
    assert.deepEqual(await liveAndTrashed(home, id), {
      lines: [`user: See ${pasted}`, 'user: [image]', 'tool-result(read): [image]'],
      images: [png('pasted'), png('read')],
    });
  });

  it('has the calls and subagents that a tool keeps in its result', async () => {
    const home = newHome();
    const messages = [
      { role: 'user', content: [text('Look')] },
      { role: 'assistant', content: [text('Looked')] },
    ];
    const { id } = new PiStore(home).blank().message('toolResult', {
      toolCallId: 'c1',
      toolName: 'subagent',
      content: [text('Finished')],
      nestedCalls: { calls: [{ name: 'read', arguments: { path: 'a.js' } }] },
      details: { results: [{ agent: 'scout', messages }] },
    });
    assert.deepEqual((await liveAndTrashed(home, id)).lines, [
      'tool-call(read): path: a.js',
      'user [c1-1]: Look',
      'assistant [c1-1]: Looked',
      'tool-result(subagent): Finished',
    ]);
  });

  it('has its own output, and no other, at the end of a large transcript', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const session = store.session();
    for (let n = 0; n <= 512; n++) session.reply('x'.repeat(SEEK_ABOVE / 512));
    const foreign = store.tempFile('bash', 'Of another session');
    session.tool('ls', foreign, { fullOutputPath: store.tempFile('bash', 'All of it') });
    const { messages } = await home.registry().read({ ref: { id: session.id }, place: 'end' });
    assert.deepEqual(
      messages.slice(-2).map((each) => each.text),
      [foreign, 'All of it'],
    );
  });
});
