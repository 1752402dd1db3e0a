import assert from 'node:assert/strict';
import fs from 'node:fs';
import { frame, STARTED } from '../../fixtures/dsh';
import { liveAndTrashed, png } from '../../support/reading';
import { setUp } from './setup';

const text = (words: string) => ({ type: 'text', text: words });

describe('DeepSeek Harness: the whole conversation', () => {
  it('has each subagent at its call, also with the same prompt and when nested', async () => {
    const { home, store } = setUp();
    const session = store.session({ prompt: 'Go' });
    for (const result of ['Once', 'Twice']) session.useTool({ prompt: 'Look' }, result, 'subagent');
    const first = store.session({ id: 'z', prompt: 'Look', subagentOf: session });
    store.session({ id: 'a', prompt: 'Look', subagentOf: session, createdAt: STARTED + 1 });
    first.useTool({ prompt: 'Look' }, 'Deep', 'subagent');
    store.session({ id: 'n', prompt: 'Look', subagentOf: first });
    assert.deepEqual((await liveAndTrashed(home, session.id)).lines, [
      'user: Go',
      'tool-call(subagent): prompt: Look',
      'user [z]: Look',
      'tool-call(subagent) [z]: prompt: Look',
      'user [n]: Look',
      'tool-result(subagent) [z]: Deep',
      'tool-result(subagent): Once',
      'tool-call(subagent): prompt: Look',
      'user [a]: Look',
      'tool-result(subagent): Twice',
    ]);
  });

  for (const [generation, type] of [
    [0, 'tool-workflow/agent-start'],
    [4, 'subagent/catalog'],
  ] as const) {
    it(`has a subagent where ${type} names it, without the turns that it inherits`, async () => {
      const { home, store } = setUp();
      const session = store.session({ prompt: 'Go', generation });
      const { id } = store.session({
        prompt: 'Look',
        subagentOf: session,
        forkOf: session,
        generation,
      });
      session.append([type, { childId: id }]);
      session.reply(text('Done'));
      const { lines } = await liveAndTrashed(home, session.id);
      assert.deepEqual(lines, ['user: Go', `user [${id}]: Look`, 'assistant: Done']);
    });
  }

  it('has spills, the full output that they name, and images in their places', async () => {
    const { home, store } = setUp();
    const session = store.session();
    const spilled = `[output truncated; full output: ${store.output(undefined, 'All of it')}]`;
    store.spill(session, spilled);
    store.attach(session, 'pixels');
    fs.rmSync(store.attach(session, 'lost'));
    const { lines, images } = await liveAndTrashed(home, session.id);
    assert.deepEqual(lines.slice(2), [
      `tool-result: ${spilled}`,
      'tool-result: All of it',
      'user: [image]',
      'user: [image]',
    ]);
    assert.deepEqual(images, [png('pixels')]);
  });

  it('has a queued prompt once, whether it was sent, taken back or still waits', async () => {
    const { home, store, registry } = setUp();
    const session = store.session({ prompt: 'Go' });
    const prompt = (id: string) => ({ id, content: [text(id)], source: { kind: 'user' } });
    const splice = (target: string, change: object) =>
      session.append(['agent/inbox/spliced', { target, start: 0, inserted: [], ...change }]);
    splice('next-turn', { inserted: ['Steered', 'Dropped', 'Waiting'].map(prompt) });
    splice('next-turn', { removedCount: 2, outcome: 'canceled' });
    splice('next-step', { inserted: [prompt('Steered')] });
    splice('next-step', { removedCount: 1 });
    session.append(['user/message', prompt('Steered')]);
    session.reply(text('Done'));
    for (const words of ['Dropped', 'Waiting'])
      assert.equal((await registry.search({ text: words })).sessions[0].snippets.length, 1);
    assert.deepEqual((await liveAndTrashed(home, session.id)).lines, [
      'user: Go',
      'user [undone]: Dropped',
      'user: Steered',
      'assistant: Done',
      'user: Waiting',
    ]);
  });

  it('has what commands, skills and interruptions say as notes, and marks a torn end', async () => {
    const { home, store } = setUp();
    const session = store.session({ prompt: 'Go' });
    const source = { kind: 'skill-invocation', form: 'instructions' };
    session.append(
      ['user/message', { content: [text('How to')], source }],
      ['command/run', { name: 'feedback' }],
      ['feedback/record', { text: 'Too slow' }],
      ['command/done', { kind: 'success', text: 'Recorded' }],
      ['llm/retry', { failure: { message: 'Overloaded' } }],
      ['tool/ptc-dispatch', { name: 'read', arguments: { path: 'a' }, content: [text('b')] }],
      ['turn/end', { reason: { kind: 'aborted' } }],
    );
    fs.appendFileSync(session.log, frame('{"type":"user/message"}\n').subarray(0, 8));
    assert.deepEqual((await liveAndTrashed(home, session.id)).lines, [
      'user: Go',
      'note: How to',
      'user: /feedback',
      'note: Too slow',
      'note: Recorded',
      'note: Overloaded',
      'tool-call(read): path: a',
      'tool-result(read): b',
      'note: Interrupted.',
      'note: [Left out: 1 record that cannot be read.]',
    ]);
  });

  it('labels a subagent whose parent is gone', async () => {
    const { store, listed } = setUp();
    const parent = store.session();
    store.session({ subagentOf: parent });
    fs.rmSync(parent.folder, { recursive: true });
    assert.deepEqual((await listed())[0].labels, ['subagent']);
  });
});
