import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DshStore, frame, type Session } from '../../fixtures/dsh';
import { byId, verdicts, YES } from '../../support/answers';
import { symlink, write } from '../../support/files';
import { hasItsLeftoversCleaned, isReadAndSearched, SAID } from '../../support/reading';
import { harness, setUp } from './setup';

const text = (words: string) => ({ type: 'text', text: words });
const removeByHand = ({ folder }: Session) => fs.rmSync(folder, { recursive: true });

function start() {
  const context = setUp();
  const { registry } = context;
  return {
    ...context,
    said: async (id: string) =>
      (await registry.read({ ref: { id } })).messages.map(({ role, tool, text }) =>
        [role, tool, text].filter(Boolean).join(' | '),
      ),
    snippets: async (words: string) =>
      (await registry.search({ text: words, state: 'all' })).sessions.flatMap(({ snippets }) =>
        snippets.map((snippet) => snippet.text),
      ),
    suggested: async (group: string) =>
      (await registry.suggest()).groups
        .find(({ id }) => id === group)!
        .sessions.map(({ sessionId }) => sessionId)
        .sort(),
  };
}

for (const plain of [false, true]) {
  describe(`DeepSeek Harness: a conversation in a ${plain ? 'plain' : 'packed'} log`, () => {
    isReadAndSearched((home) => {
      const store = new DshStore(home.root);
      store.fullSession('CANARY-other');
      const session = store.session({ prompt: SAID.user, plain });
      session.useTool({ command: SAID.toolInput }, SAID.toolOutput);
      session.useTool({ prompt: 'Look' }, 'Looked', 'subagent');
      session.reply(text(SAID.assistant));
      store.session({ prompt: 'Look', subagentOf: session, plain }).reply(text(SAID.aside));
      return { id: session.id };
    });
  });
}

describe('DeepSeek Harness: a conversation', () => {
  it('has each turn once, from the newest generation, without the system prompt', async () => {
    const { store, said } = start();
    const { id } = store.session({ prompt: 'Older' });
    const session = store.session({ id, prompt: 'Newer', generation: 4 });
    const injected = (words: string, form?: string) => ({
      content: [text(words)],
      source: { kind: 'plugin', form },
    });
    session.append(
      ['agent/inbox/spliced', { inserted: [{ content: [text('Newer')] }] }],
      ['request/header', { header: { system: 'You are an agent.' } }],
      ['user/message', injected('Runtime context', 'snapshot')],
      ['assistant/chunk', { chunk: { type: 'text-delta', text: 'Well' } }],
    );
    session.reply({ type: 'reasoning', text: 'Hm' }, text('Well'));
    session.useTool({ command: 'ls' }, 'cart.js');
    const shortened = { message: { content: [text('cart…')] } };
    session.write([{ type: 'tool/result', data: shortened, surfaceOp: { op: 'replace' } }]);
    session.append(
      ['tool/code-dispatch', { name: 'read', arguments: { path: 'a' }, content: [text('b')] }],
      ['command/run', { name: 'compact', args: ' now' }],
      ['user/message', injected('In short')],
      ['turn/end', { reason: { kind: 'error', error: { message: 'Overloaded' } } }],
    );
    assert.deepEqual(await said(id), [
      'user | Newer',
      'thinking | Hm',
      'assistant | Well',
      'tool-call | bash | command: ls',
      'tool-result | bash | cart.js',
      'tool-call | read | path: a',
      'tool-result | read | b',
      'user | /compact now',
      'note | In short',
      'note | Overloaded',
    ]);
  });

  it('is read past a damaged frame, which is marked', async () => {
    const { store, said } = start();
    const session = store.session({ prompt: 'Before' });
    fs.appendFileSync(session.log, frame('{"type":"user/message"}\n').subarray(0, -9));
    session.reply(text('After'));
    assert.deepEqual(await said(session.id), [
      'user | Before',
      'note | [Left out: 1 record that cannot be read.]',
      'assistant | After',
    ]);
  });

  it('is searched in spills and full output but not attachments, live and in the trash', async () => {
    const { store, snippets, remove } = start();
    const session = store.session({ prompt: 'needle once' });
    const subagent = store.session({ subagentOf: session, forkOf: session });
    store.spill(session, 'needle spilled');
    store.output(subagent, 'needle printed');
    store.output(undefined, 'needle of nobody');
    const pictured = store.session();
    store.attach(pictured, 'needle in an image');
    const expected = ['needle once', 'needle printed', 'needle spilled'];
    assert.deepEqual((await snippets('needle')).sort(), expected);
    for (const { id } of [session, pictured]) await remove(id);
    assert.deepEqual((await snippets('needle')).sort(), expected);
  });

  it('is empty only if nothing was said, not if it is damaged', async () => {
    const { store, suggested } = start();
    const blanks = [store.session({ blank: true }), store.session({ blank: true, plain: true })];
    fs.appendFileSync(store.session({ blank: true }).log, frame('{"type":"x"}\n').subarray(0, 8));
    fs.appendFileSync(store.session({ blank: true, plain: true }).log, '{"type":"user/mes');
    store.session({ blank: true }).append(['agent/inbox/spliced', { inserted: [text('Hi')] }]);
    store.session({ id: store.session().id, blank: true, generation: 4 });
    write(store.session().log, '');
    assert.deepEqual(await suggested('empty'), blanks.map(({ id }) => id).sort());
  });

  it('is resumed in the web interface, of its own store', async () => {
    const { home, store, registry } = start();
    home.configure({ extraRoots: { dsh: ['~/work'] } });
    const adviceFor = async ({ id }: Session) => {
      const resumption = await registry.resumption({ id });
      return 'advice' in resumption ? resumption.advice : '';
    };
    assert.match(await adviceFor(store.session()), /“dsh web”, and/);
    const other = new DshStore(home.root, home.path('work')).session();
    assert.ok((await adviceFor(other)).includes(`DSH_HOME set to ${home.path('work')}`));

    home.variables.DSH_HOME = home.path('work');
    home.configure({ extraRoots: { dsh: ['~/.dsh'] } });
    assert.ok((await adviceFor(store.session())).includes(`DSH_HOME set to ${home.path('.dsh')}`));
  });
});

describe('DeepSeek Harness: leftovers', () => {
  hasItsLeftoversCleaned((home) => {
    const store = new DshStore(home.root);
    store.fullSession('CANARY-other');
    const session = store.session();
    store.register(session, { list: 'archivedSessionIds' });
    store.cacheTitle(session, 'CANARY-gone');
    store.cacheFile(session, 'CANARY-gone');
    store.note(session, 'CANARY-gone');
    store.spill(session, 'CANARY-gone');
    removeByHand(session);
    return { id: session.id, state: () => home.snapshot() };
  });

  it('leaves a spill to the fork that points at it', async () => {
    const { store, registry } = start();
    const session = store.session();
    store.register(session);
    const spill = store.spill(session, 'long');
    store.session({ forkOf: session });
    removeByHand(session);
    const request = { select: { group: byId(session.id) }, purge: true };
    assert.deepEqual(verdicts(await registry.delete(request, YES)), ['purged']);
    assert.ok(fs.existsSync(spill));
  });

  type Doubt = (context: ReturnType<typeof start>, project: string) => unknown;
  const linkTo = (target: string, project: string) => {
    fs.rmSync(project, { recursive: true });
    symlink(target, project, 'junction');
  };
  const doubts: Record<string, Doubt> = {
    'the Harness runs': ({ home }) => harness(home, ['--profile', 'headless']),
    'a patch may move the logs': ({ store }) =>
      write(store.path('profiles', 'web', 'cordis.patch.yml'), '- id: session-persistence-jsonl'),
    'the folder of logs is missing': ({ store }) =>
      fs.rmSync(store.path('sessions'), { recursive: true }),
    'a project lies on a disk that is away': ({ home }, project) =>
      linkTo(home.path('away'), project),
  };
  for (const [name, arrange] of Object.entries(doubts)) {
    it(`finds none while ${name}`, async () => {
      const context = start();
      const session = context.store.session();
      context.store.register(session);
      removeByHand(session);
      assert.deepEqual(await context.suggested('leftovers'), [session.id]);
      await arrange(context, path.dirname(session.folder));
      assert.deepEqual(await context.suggested('leftovers'), []);
    });
  }

  it('leaves out a session behind a link, which is not listed', async () => {
    const { home, store, suggested, listed } = start();
    const session = store.session();
    store.register(session);
    fs.cpSync(path.dirname(session.folder), home.path('disk'), { recursive: true });
    linkTo(home.path('disk'), path.dirname(session.folder));
    assert.deepEqual([await listed(), await suggested('leftovers')], [[], []]);
  });
});
