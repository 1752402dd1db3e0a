import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeStore, type SessionOptions } from '../../fixtures/claude-code';
import { byId, verdicts } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { append, jsonl, symlink, write } from '../../support/files';

const custom = (customTitle: string) => ({ type: 'custom-title', customTitle });
const ai = { type: 'ai-title', aiTitle: 'AI' };
const summary = { type: 'summary', summary: 'Summary', leafUuid: 'own' };
const leaf = { type: 'assistant', message: { content: 'Summed up here' }, uuid: 'own' };
const last = { type: 'last-prompt', lastPrompt: 'The last prompt of them all' };
const user = (content: unknown, fields = {}) => ({
  type: 'user',
  message: { content },
  uuid: randomUUID(),
  ...fields,
});
const filler = (kilobytes: number) =>
  Array.from({ length: kilobytes }, () => ({
    type: 'assistant',
    uuid: randomUUID(),
    text: 'x'.repeat(950),
  }));

describe('Claude Code: listing', () => {
  const titles: [string, SessionOptions, string][] = [
    [
      'a custom title before all others',
      { records: [leaf, custom('Mine'), ai, summary, last] },
      'Mine',
    ],
    ['the newest custom title', { records: [custom('Old'), custom('New')] }, 'New'],
    [
      'the AI title once the custom one is cleared',
      { records: [custom('Old'), ai, custom('')] },
      'AI',
    ],
    ['the AI title before a summary', { records: [leaf, ai, summary, last] }, 'AI'],
    ['a summary before the last prompt', { records: [leaf, summary, last] }, 'Summary'],
    ['the last prompt before the first', { records: [last] }, last.lastPrompt],
    [
      'a title 40 KB from the end of a large file',
      { padding: 900_000, records: [ai, ...filler(40), last] },
      'AI',
    ],
    [
      'no title from inside a tool result',
      { records: [user('x', { toolUseResult: custom('Fake') })] },
      'Fix the cart',
    ],
    [
      'a prompt without IDE tags',
      { prompt: '<ide_opened_file>a.ts</ide_opened_file> Explain <b>this</b>' },
      'Explain <b>this</b>',
    ],
    [
      'a last prompt whose tag was cut off',
      { records: [{ ...last, lastPrompt: '<ide_selection>The user sel' }] },
      'Fix the cart',
    ],
    [
      'a command with its arguments',
      {
        prompt:
          '<command-message>x</command-message><command-name>/review</command-name>\n<command-args>12</command-args>',
      },
      '/review 12',
    ],
    [
      'the first real prompt after a bare command',
      {
        prompt: '<command-name>/clear</command-name>',
        records: [user('meta', { isMeta: true }), user([{ type: 'text', text: 'Real' }])],
      },
      'Real',
    ],
    ['the start of a 2 MB prompt', { prompt: 'y'.repeat(2_000_000) }, `${'y'.repeat(199)}…`],
    ['one harmless line', { title: 'a\nb\u001b[31mc\u202ed' }, 'a bc d'],
  ];
  for (const [name, options, expected] of titles) {
    it(`shows ${name}`, async () => {
      const { store, registry } = claudeHome();
      store.session(options);
      assert.equal((await registry.list()).sessions[0].title, expected);
    });
  }

  it('prefers the side file to an AI title, and the end of the transcript to the side file', async () => {
    const { store, registry } = claudeHome();
    const { side, transcript } = store.session({ title: 'AI' });
    write(path.join(side, 'custom-title.json'), { customTitle: 'Side' });
    assert.equal((await registry.list()).sessions[0].title, 'Side');
    append(transcript, [custom('Tail')]);
    assert.equal((await registry.list()).sessions[0].title, 'Tail');
  });

  it('lists headless and archived sessions, newest first, and nothing that is not a session', async () => {
    const { store, registry } = claudeHome();
    const headless = store.session({ fields: { entrypoint: 'sdk-cli' } });
    const archived = store.session();
    write(path.join(archived.side, 'archived.json'), {});
    for (const name of ['agent-1.jsonl', 'memory.jsonl', `../.bak/${randomUUID()}.jsonl`]) {
      write(path.join(path.dirname(archived.side), name), jsonl([user('x')]));
    }
    const { sessions } = await registry.list();
    assert.deepEqual(
      sessions.map(({ sessionId, labels }) => [sessionId, labels]),
      [
        [archived.id, ['archived']],
        [headless.id, ['headless']],
      ],
    );
  });

  it('takes the project from the recorded cwd, and follows a relocation', async () => {
    const { store, registry } = claudeHome();
    store.session({
      cwd: '/work/café 店_v1.2',
      records: [user('later', { cwd: '/work/sub', timestamp: '2020-01-01' })],
    });
    store.session({ records: [{ type: 'relocated', relocatedCwd: '/moved' }] });
    assert.deepEqual(
      (await registry.list()).sessions.map(({ cwd }) => cwd),
      ['/moved', '/work/café 店_v1.2'],
    );
  });

  it('honours CLAUDE_CONFIG_DIR and extra roots, listing a store once however it is named', async () => {
    const { home, store } = claudeHome();
    store.session();
    const moved = new ClaudeStore(home.root, home.path('moved')).session();
    const extra = new ClaudeStore(home.root, home.path('extra')).session({ at: new Date() });
    symlink(home.path('moved'), home.path('alias'), 'junction');
    home.variables.CLAUDE_CONFIG_DIR = home.path('moved');
    home.configure({ extraRoots: { 'claude-code': ['~/extra', '~/alias'] } });
    const registry = home.registry();
    assert.deepEqual(
      (await registry.list()).sessions.map(({ sessionId }) => sessionId),
      [extra.id, moved.id],
    );
    assert.deepEqual(verdicts(await registry.delete({ select: byId(extra.id) })), ['deleted']);
    assert.equal(fs.readFileSync(home.path('extra', 'history.jsonl'), 'utf8'), '');
  });

  it('warns of one broken store and lists the others', async () => {
    const { home, store, registry } = claudeHome();
    store.session();
    fs.mkdirSync(home.path('broken'));
    symlink(home.path('broken', 'projects'), home.path('broken', 'projects'));
    home.configure({ extraRoots: { 'claude-code': ['~/broken'] } });
    const { total, warnings } = await registry.list();
    assert.equal(total, 1);
    assert.match(warnings.join(), /broken cannot be read/);
  });
});
