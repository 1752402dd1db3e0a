import assert from 'node:assert/strict';
import fs from 'node:fs';
import { bySession } from '../../../src/agents/opencode/saved-rows';
import { newId } from '../../fixtures/opencode';
import { readJson, sha256, write } from '../../support/files';
import { exportsOf, linesOf } from '../../support/reading';
import { insert } from '../../support/sqlite';
import { setUp, setUp2 } from './support';

const text = (words: string, more: object = {}) => ({ type: 'text', text: words, ...more });
const PNG = { mime: 'image/png', url: 'data:image/png;base64,AAAA' };
const IMAGES = [{ mediaType: 'image/png', data: 'AAAA' }];

/** Live and in the trash. Each of `queries` must have hits, all of which the reader can place. */
async function reads(
  { home, remove }: Pick<ReturnType<typeof setUp>, 'home' | 'remove'>,
  id: string,
  expected: string[],
  queries: string[] = [],
) {
  for (const state of ['live', 'tombstoned'] as const) {
    if (state === 'tombstoned') await remove(id);
    assert.deepEqual(await linesOf(home, id), expected, state);
    for (const text of queries) {
      const [hit] = (await home.registry().search({ text, state })).sessions;
      const { messages } = await home.registry().find({ ref: { id }, text });
      assert.equal(hit?.sessionId, id, text);
      for (const { digest } of hit.snippets)
        assert.ok(
          messages.some((each) => each.digest === digest),
          text,
        );
    }
  }
  return (await exportsOf(home, id)).messages;
}

describe('OpenCode: the records of 1.x', () => {
  it('have nested subagents at their calls, and whole output after its preview', async () => {
    const context = setUp();
    const { store } = context;
    const [child, grandchild] = [newId('ses', 2), newId('ses', 1)];
    const call = (tool: string, output: string, metadata: object) => ({
      type: 'tool',
      tool,
      state: { input: 'Go', output, metadata },
    });
    const [whole, gone] = [store.output(1, 'All of it'), store.output(2, '')];
    fs.rmSync(gone);
    const reply = [
      call('task', 'Found', { sessionId: child }),
      call('bash', 'Cut', { outputPath: gone }),
    ];
    const { id } = store.session({ prompt: 'Top', reply });
    const inner = [call('task', 'Dug', { sessionId: grandchild })];
    store.session({ id: child, parentId: id, prompt: 'Middle', reply: inner });
    const deepest = [call('bash', 'All…', { outputPath: whole })];
    store.session({ id: grandchild, parentId: child, prompt: 'Deep', reply: deepest });
    const expected = [
      'user: Top',
      'tool-call(task): Go',
      `user [${child}]: Middle`,
      `tool-call(task) [${child}]: Go`,
      `user [${grandchild}]: Deep`,
      `tool-call(bash) [${grandchild}]: Go`,
      `tool-result(bash) [${grandchild}]: All…`,
      `tool-result(bash) [${grandchild}]: All of it`,
      `tool-result(task) [${child}]: Dug`,
      'tool-result(task): Found',
      'tool-call(bash): Go',
      'tool-result(bash): Cut',
      'note(bash): [Left out: the whole output, whose file is gone.]',
    ];
    await reads(context, id, expected, ['all of it', 'deep']);
  });

  it('have commands as typed, images, what was added, and what still waits', async () => {
    const context = setUp();
    const { store } = context;
    const { id } = store.session({ blank: true });
    const remote = { type: 'file', mime: 'image/png', url: 'https://example.invalid/a.png' };
    store.say(id, 'user', [
      text('See'),
      { type: 'file', ...PNG },
      remote,
      text('Shown', { ignored: true }),
    ]);
    const attachments = [{ type: 'file', ...PNG }];
    const cutOff = { input: 'make', error: 'Aborted', metadata: { output: 'So far' } };
    store.say(id, 'assistant', [
      { type: 'retry', error: { name: 'APIError', data: { message: 'Busy' } } },
      { type: 'tool', tool: 'read', state: { input: 'a.png', output: 'Read', attachments } },
      { type: 'tool', tool: 'bash', callID: 'call_1', state: cutOff },
    ]);
    store.say(id, 'user', [
      text('The following tool was executed by the user', { synthetic: true }),
    ]);
    const state = { input: { command: 'ls' }, title: '', output: 'cart.js' };
    store.say(id, 'assistant', [
      { type: 'tool', tool: 'bash', callID: '01MB0121QW0VCSR0TGYRDV4Y23', state },
    ]);
    store.say(id, 'user', [{ type: 'subtask', command: 'review', prompt: 'Review x' }]);
    store.edit((database) => {
      for (const [words, promoted_seq] of [
        ['See', 1],
        ['Later', null],
      ] as const) {
        const prompt = JSON.stringify({ text: words });
        insert(database, 'session_input', { id: words, session_id: id, prompt, promoted_seq });
      }
    });
    const expected = [
      'user: See',
      'user: [image]',
      'user: [image]',
      'note: Shown',
      'note: Busy',
      'tool-call(read): a.png',
      'tool-result(read): Read\n[image]',
      'tool-call(bash): make',
      'tool-result(bash): So far\nAborted',
      'user: !ls',
      'tool-result(bash): cart.js',
      'user: /review',
      'note: Review x',
      'user: Later',
    ];
    const messages = await reads(context, id, expected, ['!ls', 'later']);
    assert.deepEqual(
      [1, 2, 6].map((index) => messages[index].images),
      [IMAGES, undefined, IMAGES],
    );
  });

  it('have a summary as a note, and once the prompt that is sent again after it', async () => {
    const context = setUp();
    const { store } = context;
    const { id } = store.session({ blank: true });
    store.say(id, 'user', [text('Too big'), { type: 'file', ...PNG }]);
    store.say(id, 'user', [{ type: 'compaction', auto: true, overflow: true }]);
    store.say(id, 'assistant', [text('In short')], { summary: true });
    store.say(id, 'user', [text('Too big'), text('[Attached image/png: a.png]')]);
    store.say(id, 'assistant', [text('Done.')]);
    store.say(id, 'user', [text('Too big')]);
    const expected = [
      'user: Too big',
      'user: [image]',
      'note: In short',
      'note: [Attached image/png: a.png]',
      'assistant: Done.',
      'user: Too big',
    ];
    await reads(context, id, expected, ['too big', 'attached']);
  });

  it('have reverted turns as undone, whether they are only marked or were removed', async () => {
    const context = setUp();
    const { store } = context;
    const { id } = store.session({ prompt: 'First' });
    const trimmed = store.say(id, 'assistant', [text('Kept'), text('Trimmed')]);
    store.takeBack(id, trimmed.id, trimmed.partIds[1]);
    store.takeBack(id, store.say(id, 'user', [text('Regretted')]).id);
    const call = store.shellCall(store.tick(), 'yes', store.output(1, 'Long output'));
    store.takeBack(id, store.say(id, 'assistant', [call]).id);
    store.say(id, 'user', [text('Instead')]);
    const marked = store.say(id, 'assistant', [text('Stays'), text('Marked')]);
    store.say(id, 'user', [text('After')]);
    const revert = JSON.stringify({ messageID: marked.id, partID: marked.partIds[1] });
    store.edit((database) => database.prepare('UPDATE session SET revert = ?').run(revert));
    const expected = [
      'user: First',
      'assistant: Done.',
      'assistant: Kept',
      'assistant [undone]: Trimmed',
      'user [undone]: Regretted',
      'tool-call(bash) [undone]: command: yes',
      'tool-result(bash) [undone]: Long output',
      'user: Instead',
      'assistant: Stays',
      'assistant [undone]: Marked',
      'user [undone]: After',
    ];
    await reads(context, id, expected, ['regretted', 'long output']);
  });

  it('have a revert and a damaged part marked in a JSON layout too', async () => {
    const context = setUp();
    const { store } = context;
    const { id, info } = store.jsonSession({ prompt: 'Old' });
    const reply = fs.readdirSync(store.path('storage', 'message', id)).sort()[1];
    const messageID = reply.replace('.json', '');
    write(info, { ...readJson(info), revert: { messageID } });
    write(store.path('storage', 'part', messageID, 'prt_z.json'), '{"type":"te');
    await reads(context, id, [
      'user: Old',
      'assistant [undone]: About Old',
      'note: [Left out: 1 record that cannot be read.]',
    ]);
  });
});

describe('OpenCode 2: its records', () => {
  it('have attachments, inline or in the table of blobs, and skills', async () => {
    const context = setUp2();
    const { store } = context;
    const { id } = store.newSession({ blank: true });
    store.attach(id, 'pixels');
    const stored = { mime: 'image/png', uri: `media:${sha256('pixels')}` };
    const files = [
      { mime: 'image/png', data: 'AAAA' },
      stored,
      { mime: 'text/plain', name: 'a.txt', data: Buffer.from('File words').toString('base64') },
    ];
    store.message(id, 'user', { text: 'See', files, skills: [{ name: 'tidy', text: 'Be tidy' }] });
    const state = { input: 'a.png', content: [{ type: 'file', mime: PNG.mime, uri: PNG.url }] };
    store.message(id, 'assistant', { content: [{ type: 'tool', name: 'read', state }] });
    const expected = [
      'user: See',
      'user: [image]',
      'user: [image]',
      'user: [a.txt]',
      'note: File words',
      'note: Be tidy',
      'tool-call(read): a.png',
      'tool-result(read): [image]',
    ];
    const messages = await reads(context, id, expected, ['file words']);
    assert.deepEqual(
      [1, 2, 7].map((index) => messages[index].images),
      [IMAGES, [{ mediaType: 'image/png', data: btoa('pixels') }], IMAGES],
    );
  });

  it("have a typed command's output once, and its file only if that has more", async () => {
    const context = setUp2();
    const { store } = context;
    const { id } = store.newSession({ blank: true });
    for (const [command, whole, output, exit] of [
      ['ls', 'cart.js', 'cart.js', 0],
      ['make', 'All of it', 'All', 2],
    ] as const) {
      const [shellID] = /sh_\w+(?=\.out)/.exec(store.command(1, command, whole).file)!;
      const truncated = output !== whole;
      store.message(id, 'shell', {
        shellID,
        command,
        status: 'exited',
        exit,
        output: { output, truncated },
      });
      const text = `The following shell command was executed by the user:\n<shell>\n${output}\n</shell>`;
      store.message(id, 'synthetic', { metadata: { source: 'shell', shellID }, text });
    }
    const expected = [
      'user: !ls',
      'tool-result(shell): cart.js',
      'user: !make',
      'tool-result(shell): All\n[exit 2]',
      'tool-result(shell): All of it',
    ];
    await reads(context, id, expected, ['!make', 'cart.js']);
  });

  it('have what OpenCode added to a prompt as notes', async () => {
    const context = setUp2();
    const [before, after] = [
      'You are a subagent spawned by another session.',
      '[Attachment unavailable after migration: a.txt (text/plain)]',
    ];
    const { id } = context.store.newSession({ prompt: `${before}\nLook\n\n${after}`, reply: [] });
    await reads(context, id, [`note: ${before}`, 'user: Look', `note: ${after}`], ['look']);
  });

  it('have errors once, interruptions, damage and a revert', async () => {
    const context = setUp2();
    const { store } = context;
    const { id } = store.newSession({ prompt: 'First' });
    const error = { type: 'provider', message: 'Overloaded' };
    store.message(id, 'assistant', { content: [], error });
    store.message(id, 'idle', { outcome: 'failed', error });
    const torn = store.message(id, 'user', { text: 'Torn' });
    const messageID = store.message(id, 'user', { text: 'Regretted' });
    store.message(id, 'idle', { outcome: 'interrupted' });
    store.edit((database) => {
      database.prepare(`UPDATE session_message SET data = '{"te' WHERE id = ?`).run(torn);
      database.prepare('UPDATE session_v2 SET revert = ?').run(JSON.stringify({ messageID }));
    });
    await reads(context, id, [
      'user: First',
      'assistant: Done.',
      'note: Overloaded',
      'note: [Left out: 1 record that cannot be read.]',
      'user [undone]: Regretted',
      'note [undone]: [interrupted]',
    ]);
  });
});

describe("OpenCode: a family's saved rows", () => {
  it('are read again only for a session that is too large to keep', async () => {
    const rows = ['small', 'large', 'large', 'small'].map((id) => ({
      id,
      data: id === 'large' ? 'x'.repeat(10_000_000) : '',
    }));
    let passes = 0;
    const rowsOf = bySession(async function* () {
      passes++;
      yield* rows;
    }, 'id');
    const counts = [];
    for (const id of ['small', 'none', 'large']) {
      let count = 0;
      for await (const row of rowsOf(id)) count += Number(row.id === id);
      counts.push([count, passes]);
    }
    assert.deepEqual(counts, [
      [2, 1],
      [0, 1],
      [2, 2],
    ]);
  });
});
