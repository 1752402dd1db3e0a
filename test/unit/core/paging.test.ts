import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { SEEK_ABOVE } from '../../../src/agents/kit/conversation';
import { END } from '../../../src/core/read/paging';
import type { PageMessage, Place } from '../../../src/core/read/read';
import { called, chain, result, said, subagentOf } from '../../fixtures/claude-turns';
import { claudeHome } from '../../support/claude';
import { append, jsonl, write } from '../../support/files';
import { has, needs } from '../../support/needs';
import { exportsOf, linesOf } from '../../support/reading';

const gist = ({ text, tool, subagent }: Pick<PageMessage, 'text' | 'tool' | 'subagent'>) =>
  [tool, subagent, text.slice(0, 20)].join();

describe('paging', () => {
  for (const [size, padding] of [
    ['small', 10],
    ['large', SEEK_ABOVE / 400],
  ] as const) {
    it(`gives a ${size} transcript alike forwards, backwards and exported`, async () => {
      const { home, store, registry } = claudeHome();
      const session = store.session();
      for (let turn = 0; turn < 410; turn++) {
        append(session.transcript, [
          called(`t${turn}`, 'Agent', { turn }),
          { type: 'progress', padding: 'é'.repeat(padding / 2) },
          result(`t${turn}`, `Result ${turn}`),
        ]);
        if (turn % 100 === 0) {
          const work = Array.from({ length: 900 }, (_, step) =>
            said('assistant', `${turn}.${step}`),
          );
          subagentOf(session, `a${turn}`, `t${turn}`, work);
        }
      }
      write(path.join(session.side, 'tool-results', 'b1.txt'), 'Named nowhere');
      const read = (place: Place) => registry.read({ ref: { id: session.id }, place });
      const [forwards, backwards] = [[] as PageMessage[], [] as PageMessage[]];
      for (let page = await read('start'); ; page = await read({ from: page.next })) {
        forwards.push(...page.messages);
        if (!page.next) break;
      }
      for (let page = await read({ from: END }); ;) {
        backwards.unshift(...page.messages);
        if (!page.hasEarlier) break;
        page = await read({ before: page.messages[0].address });
      }
      assert.equal(forwards.length, 2 + 2 * 410 + 5 * 900 + 1);
      assert.deepEqual(backwards, forwards);
      assert.deepEqual(forwards.map(gist), (await exportsOf(home, session.id)).messages.map(gist));
      const { messages } = await registry.find({ ref: { id: session.id }, text: '300.899' });
      const around = (await read({ around: messages[0].address })).messages.map(({ text }) => text);
      assert.equal(around[around.indexOf('300.899') + 1], 'Result 300');
      assert.equal(around[around.indexOf('300.899') - 1], '300.898');
    });
  }

  it('opens the end of a 1 TB transcript, which only reading nothing before it can', async () => {
    const { store, registry } = claudeHome();
    const { id, transcript } = store.session();
    if (has('sparse files')) fs.truncateSync(transcript, 1e12);
    const earlier = chain(
      null,
      Array.from({ length: 3000 }, () => said('user', 'x'.repeat(100))),
    );
    const fork = earlier.at(-1)!.uuid;
    const rewind = [said('user', 'Rewound'), said('user', 'Kept')].flatMap((each) =>
      chain(fork, [each]),
    );
    fs.appendFileSync(transcript, `\n${jsonl([...earlier, ...rewind])}`);
    const { messages, hasEarlier } = await registry.read({ ref: { id }, place: 'end' });
    assert.deepEqual(
      [hasEarlier, ...messages.slice(-2).map(({ text, undone }) => [text, undone])],
      [true, ['Rewound', true], ['Kept', undefined]],
    );
  });

  it('shows at the end of a large transcript no record that was only written again', async () => {
    const { store, registry } = claudeHome();
    const { id, transcript } = store.session();
    const replies = Array.from({ length: 350 }, (_, turn) =>
      said('assistant', `Reply ${turn}`, {
        timestamp: new Date(turn * 60_000),
        padding: 'x'.repeat(100_000),
      }),
    );
    append(transcript, [...replies, replies[0], said('user', 'After')]);
    const { messages } = await registry.read({ ref: { id }, place: 'end' });
    assert.deepEqual(
      messages.map(({ text }) => text),
      [...replies.slice(-99).map(({ message }) => message.content), 'After'],
    );
  });

  it('marks damaged records in their place', async () => {
    const { home, store } = claudeHome();
    const { id, transcript } = store.session();
    fs.appendFileSync(transcript, `{"torn\r\n\r\nnot json\n${jsonl([said('user', 'After')])}{"cut`);
    assert.deepEqual((await linesOf(home, id)).slice(2), [
      'note: [Left out: 2 records that cannot be read.]',
      'user: After',
      'note: [Left out: 1 record that cannot be read.]',
    ]);
  });

  it('gives the part of a long message that is wanted, and the rest on request', async () => {
    const { store, registry } = claudeHome();
    const text = `${'a'.repeat(250_000)}needle${'b'.repeat(150_000)}`;
    const ref = { id: store.session({ reply: text }).id };
    const { address, omittedBefore, omitted, ...part } = (
      await registry.read({ ref, wanted: 'NEEDLE' })
    ).messages[1];
    assert.ok(part.text.includes('needle'));
    assert.equal(omittedBefore! + part.text.length + omitted!, text.length);
    assert.equal(
      await registry.excerpt({ ref, address, start: 249_998, end: 250_007 }),
      'aaneedleb',
    );
    assert.equal((await registry.excerpt({ ref, address, start: 0, end: 1e9 })).length, 100_000);
  });

  it('stops a Find on a cancel', async () => {
    needs('sparse files');
    const { store, registry } = claudeHome();
    const { id, transcript } = store.session();
    fs.truncateSync(transcript, 1e12);
    const signal = AbortSignal.timeout(100);
    await assert.rejects(registry.find({ ref: { id }, text: 'x' }, { signal }), /abort/i);
  });
});
