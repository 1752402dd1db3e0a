import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { ContinueStore, item, toolCall } from '../../fixtures/continue';
import { byId, verdicts, YES } from '../../support/answers';
import { read, write } from '../../support/files';
import { newHome } from '../../support/home';
import { madeUp } from '../../support/key-corpus';
import { hasItsLeftoversCleaned } from '../../support/reading';
import { idleProcess } from '../../support/running';
import {
  hasItsPromptsKept,
  isNoLongerOffered,
  moveBehindLink,
  namedByDelete,
  offeredAs,
} from '../../support/verdicts';

function setUp() {
  const home = newHome();
  /** Gives the paths that the outcome names. */
  const purge = async (id: string) => {
    const result = await home
      .registry()
      .delete({ select: byId(id), purge: true, force: true }, YES);
    assert.deepEqual(verdicts(result), ['purged']);
    return (result.outcomes[0].remaining ?? []).map(({ path }) => path);
  };
  return { home, store: new ContinueStore(home), purge };
}

describe('Continue: records with no session id', () => {
  it('takes its prompts, shell commands and title from the input history', async () => {
    const { store, purge } = setUp();
    const withImage = [
      { type: 'text', text: 'See ' },
      { type: 'imageUrl' },
      { type: 'text', text: ' here' },
    ];
    const { id } = store.save(
      [item('user', 'Mine'), toolCall('ls -l', '', 'shell-1-a'), item('user', withImage)],
      { title: 'A name' },
    );
    store.session('Theirs');
    store.typed('Mine', '! ls -l', 'See [Image #1] here', '/rename A name', '/exit', 'Theirs');
    assert.deepEqual([await purge(id), store.inputs()], [[], ['/exit', 'Theirs']]);
  });

  it("names an editor, whose panel recalls inputs, only for an extension's session", async () => {
    const { home, store, purge } = setUp();
    const editor = home.path('.cursor-server', 'data');
    write(home.path('.cursor-server', 'data', 'User', 'settings.json'), {});
    const [inPanel, inTerminal] = [store.session('One'), store.session('Two')];
    store.logRequest(inPanel.id, 'One');
    assert.deepEqual([await purge(inPanel.id), await purge(inTerminal.id)], [[editor], []]);
    const trashed = store.session('Three');
    store.logRequest(trashed.id, 'Three');
    await home.registry().delete({ select: byId(trashed.id) });
    const { outcomes } = await home.registry().purge({ select: byId(trashed.id) }, YES);
    assert.equal(outcomes[0].remaining?.[0].path, editor);
  });

  it("keeps and names a fork's prompts and tool calls, until that is purged too", async () => {
    const { home, store, purge } = setUp();
    const source = store.fullSession('CANARY-gone');
    const fork = store.save([...source.history, item('user', 'Further')]);
    await home.registry().delete({ select: byId(fork.id) });
    const named = await purge(source.id);
    assert.deepEqual(
      [named.length, named.filter((file) => file.startsWith(store.folder)).sort()],
      [3, [store.toolLog, store.inputHistory]],
    );
    assert.match(read(store.toolLog), /CANARY-gone/);
    assert.deepEqual(verdicts(await home.registry().purge({ select: byId(fork.id) }, YES)), [
      'purged',
    ]);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });

  it('names the input history for an earlier title, and for prompts that a summary has replaced', async () => {
    const { store, purge } = setUp();
    const renamed = store.session('Mine', { title: 'Second' });
    store.typed('Mine', '/title First', '/title Second');
    assert.deepEqual(
      [await purge(renamed.id), store.inputs()],
      [[store.inputHistory], ['/title First']],
    );
    assert.deepEqual(await purge(store.session().id), []);
    const compacted = store.save([
      item('assistant', 'In short', { conversationSummary: 'In short' }),
    ]);
    assert.deepEqual(await purge(compacted.id), [store.inputHistory]);
  });

  it('takes the prompts again once a cn that wrote them back has quit', async () => {
    const { home, store, purge } = setUp();
    const { id } = store.fullSession('CANARY-gone');
    const { child } = await idleProcess(home, { argv0: 'cn' });
    assert.deepEqual([await purge(id), store.inputs()], [[store.inputHistory], []]);
    store.typed('CANARY-gone', 'Later');
    child.kill();
    await once(child, 'exit');
    assert.deepEqual((await home.registry().doctor()).pendingCleanups, []);
    assert.deepEqual(store.inputs(), ['Later']);
  });

  it('names a log that has the command of a denied call, and no other', async () => {
    const { store, purge } = setUp();
    const { id } = store.save([item('user', 'Go'), toolCall('deploy --to production', 'Denied')]);
    const log = write(
      store.path('logs', 'cn.log'),
      'denied {"command":"deploy --to production"}\n',
    );
    write(store.path('logs', 'core.log'), 'Going on\n');
    assert.deepEqual(await purge(id), [log]);
  });

  it('names each shared file that is cut short, and leaves its damage as it is', async () => {
    const { home, store, purge } = setUp();
    const [first, second] = [store.fullSession('one'), store.fullSession('two')];
    const files = [store.list, store.inputHistory, store.chatLog, store.toolLog];
    for (const file of files) write(file, read(file).slice(0, -5));
    const list = read(store.list);
    assert.deepEqual(await namedByDelete(home.registry(), first.id), [store.list]);
    assert.deepEqual(new Set(await purge(second.id)), new Set(files));
    assert.equal(read(store.list), list);
  });

  it("leaves an extension's signed reasoning in a redaction, and names it", async () => {
    const { home, store } = setUp();
    const key = madeUp('ghp_{a36}');
    const { id, file } = store.save([
      item('user', key),
      item('thinking', key, {}, { signature: 'c2ln' }),
    ]);
    const [{ remaining }] = (await home.registry().redact({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual(
      [remaining?.map(({ path }) => path), read(file).split(key).length],
      [[file], 2],
    );
  });
});

describe("Continue: what an extension's own delete leaves", () => {
  function gone(home = newHome()) {
    const store = new ContinueStore(home);
    store.fullSession('CANARY-other');
    const session = store.session('CANARY-gone');
    store.logRequest(session.id, 'CANARY-gone', 'A reply');
    store.logRequest(
      session.id,
      'Rated',
      'Well',
      store.path('dev_data', '0.1.0', 'chatFeedback.jsonl'),
    );
    store.remove(session);
    const said = ['user: CANARY-gone', 'assistant: A reply', 'user: Rated', 'assistant: Well'];
    return { ...session, home, store, said, state: () => home.snapshot() };
  }

  hasItsLeftoversCleaned(gone);
  hasItsPromptsKept(gone);
  isNoLongerOffered('prompts', gone, {
    'its file is there, but damaged': ({ file }) => write(file, '{'),
    'its log may be shared with another store': ({ store }) =>
      moveBehindLink(store.path('dev_data')),
    'an editor may have it open': ({ home }) =>
      idleProcess(home, { args: ['--type=extensionHost'] }),
  });

  it('offers an entry whose file was removed by hand, and none whose id is a path', async () => {
    const { home, store } = setUp();
    const { id, file } = store.session();
    fs.rmSync(file);
    for (const forged of ['../config', 'sessions']) store.logRequest(forged, 'Forged');
    const { groups } = await home.registry().suggest();
    assert.deepEqual(
      groups.flatMap(({ sessions }) => sessions.map((each) => each.sessionId)),
      [id],
    );
    assert.deepEqual(await offeredAs(home.registry(), id), ['leftovers']);
  });
});
