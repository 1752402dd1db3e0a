import assert from 'node:assert/strict';
import fs from 'node:fs';
import { START } from '../../../src/core/read/paging';
import type { Address } from '../../../src/model/message';
import { byId } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { read, readJson } from '../../support/files';
import { HOSTILE } from '../../support/hostile';
import { has } from '../../support/needs';

const said = (content: string) => ({ type: 'user', message: { content } });

describe('reading', () => {
  it('gives every message once over its pages, and says what it cut', async () => {
    const { store, registry } = claudeHome();
    const texts = Array.from({ length: 250 }, (_, index) => `turn ${index}`);
    const { id } = store.session({ padding: 150_000, records: texts.map(said) });
    const messages = [];
    for (let from: Address | undefined = START; from;) {
      const page = await registry.read({ ref: { id }, place: { from } });
      assert.ok(page.messages.length <= 100);
      messages.push(...page.messages);
      from = page.next;
    }
    assert.deepEqual(
      messages.slice(2).map(({ text }) => text),
      texts,
    );
    assert.deepEqual([messages[1].text.length, messages[1].omitted], [100_000, 50_006]);
  });

  it('opens a 1 TB transcript, which only reading no further than its first page can', async () => {
    const { store, registry } = claudeHome();
    const { id, transcript } = store.session({
      records: Array.from({ length: 200 }, () => said('more')),
    });
    if (has('sparse files')) fs.truncateSync(transcript, 1e12);
    assert.equal((await registry.read({ ref: { id } })).messages.length, 100);
  });

  it('exports all of it as JSON or Markdown, from the trash too, and never into a store', async () => {
    const { home, store, registry } = claudeHome();
    const output = {
      type: 'user',
      message: { content: [{ type: 'tool_result', content: '```\n# no heading' }] },
    };
    const { id } = store.session({ title: 'Cart', padding: 150_000, records: [output] });
    await registry.delete({ select: byId(id) });
    await registry.export({ refs: [{ id }], format: 'json', to: home.path('out.json') });
    await registry.export({ refs: [{ id }], format: 'markdown', to: home.path('out.md') });
    const { session, messages } = readJson(home.path('out.json'));
    assert.deepEqual(
      [session.title, messages.length, messages[1].text.length],
      ['Cart', 3, 150_006],
    );
    assert.match(
      read(home.path('out.md')),
      /^# Cart\n[^]*## You · .*\n\n```\nFix the cart\n```\n[^]*\n````\n```\n# no heading\n````\n$/,
    );
    await assert.rejects(
      registry.export({ refs: [{ id }], format: 'json', to: store.path('settings.json') }),
      /in the store of Claude Code/,
    );
    assert.deepEqual(readJson(store.path('settings.json')), { model: 'default' });
  });

  it('resumes neither a trashed session nor one whose folder is gone', async () => {
    const { store, registry } = claudeHome();
    const { id } = store.session();
    assert.match(
      JSON.stringify(await registry.resumption({ id })),
      /advice.*is gone.*claude --resume/,
    );
    await registry.delete({ select: byId(id) });
    assert.deepEqual(await registry.resumption({ id }), {
      advice: 'It is in the trash. Restore it first.',
    });
  });
});

describe('search', () => {
  it('streams hits newest first, with the match marked in one safe line', async () => {
    const { store, registry } = claudeHome();
    const older = store.session({ prompt: `${'word '.repeat(50)}a NEEDLE b${' word'.repeat(50)}` });
    const newer = store.session({ prompt: `needle ${HOSTILE}` });
    const streamed: string[] = [];
    const { sessions } = await registry.search(
      { text: 'needle' },
      { found: (hit) => streamed.push(hit.sessionId) },
    );
    assert.deepEqual(streamed, [newer.id, older.id]);
    const [hostile, long] = sessions.map(({ snippets }) => snippets[0]);
    assert.doesNotMatch(hostile.text, /[\p{Cc}\p{Bidi_Control}]/u);
    assert.match(long.text, /^….* a NEEDLE b .*…$/);
    assert.equal(long.text.slice(long.start, long.end), 'NEEDLE');
  });

  it('stops on a cancel, keeping what it has', async () => {
    const { store, registry } = claudeHome();
    for (let count = 0; count < 3; count++) store.session();
    const cancellation = new AbortController();
    const result = await registry.search(
      { text: 'cart' },
      { signal: cancellation.signal, found: () => cancellation.abort() },
    );
    assert.deepEqual([result.total, result.cancelled, result.warnings], [1, true, []]);
  });

  it('pages, writes nothing of what it read, and refuses an empty text', async () => {
    const { home, store, registry } = claudeHome();
    const ids = [1, 2, 3].map(() => store.session({ title: 'T', prompt: 'CANARY-said' }).id);
    const { sessions, total } = await registry.search({ text: 'canary-said', offset: 1, limit: 1 });
    assert.deepEqual([sessions.map(({ sessionId }) => sessionId), total], [[ids[1]], 3]);
    assert.deepEqual(
      home.traces('CANARY-said').filter((file) => !file.startsWith(store.root)),
      [],
    );
    await assert.rejects(registry.search({ text: ' ' }), { code: 'registry/bad-request' });
  });

  it('is on the command line, for live sessions or the trash', async () => {
    const { home, store, registry } = claudeHome();
    const [live, gone] = [store.session({ title: 'Kept' }), store.session()];
    await registry.delete({ select: byId(gone.id) });
    assert.match(
      (await home.cli('search', 'THE CART')).stdout,
      new RegExp(`^${live.id} .* Kept\n  user: Fix the cart\n\nFound in 1 session.\n$`),
    );
    const { sessions, status } = await home.json('search', 'the cart', '--trash');
    assert.deepEqual(
      [sessions.length, sessions[0].sessionId, sessions[0].snippets[0].text, status],
      [1, gone.id, 'Fix the cart', 0],
    );
  });
});
