import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ClineStore, EVENTS, typed } from '../../fixtures/cline';
import { assistant, call, result, text, user } from '../../fixtures/task-store';
import { byId, verdicts, YES } from '../../support/answers';
import { append, jsonl, read, readJson, write } from '../../support/files';
import { newHome } from '../../support/home';
import { madeUp } from '../../support/key-corpus';
import {
  hasItsLeftoversCleaned,
  isReadAndSearched,
  linesOf,
  liveAndTrashed,
  png,
  SAID,
} from '../../support/reading';
import { idleProcess } from '../../support/running';
import { dump, snapshotWithRows, withDatabase } from '../../support/sqlite';
import { hasItsPromptsKept, isNoLongerOffered } from '../../support/verdicts';

function setUp() {
  const home = newHome();
  const registry = home.registry();
  const purge = async (id: string) =>
    (await registry.delete({ select: byId(id), purge: true }, { ...YES, waitForCleanup: true }))
      .outcomes[0];
  const activityOf = async (...ids: string[]) => {
    const { sessions } = await home.registry().list();
    return ids.map((id) => sessions.find(({ sessionId }) => sessionId === id)?.activity);
  };
  return { home, registry, purge, activityOf, store: new ClineStore(home) };
}

describe('cline: reading its current store', () => {
  isReadAndSearched((home) => {
    const store = new ClineStore(home);
    store.session();
    const turns = [
      assistant(
        call('run_commands', { commands: [SAID.toolInput] }),
        call('spawn_agent', { task: 'Look' }),
      ),
      user(
        result('run_commands', [{ result: SAID.toolOutput }]),
        result('spawn_agent', '{"text":"Seen"}'),
      ),
      assistant(text(SAID.assistant)),
    ];
    const { id } = store.session(SAID.user, { turns });
    store.subagent(id, 'Look', SAID.aside);
    return { id };
  });

  it("tells the person's words from reminders, attachments and errors", async () => {
    const { home, store } = setUp();
    const image = { type: 'image', ...png('pixels') };
    const turns = [
      user(text('[SYSTEM] Go on')),
      assistant({ type: 'thinking', thinking: 'Hmm' }),
      user(text(typed('See @a.js')), { type: 'file', path: 'a.js', content: 'total' }, image),
      { ...assistant(text('Disconnected')), metadata: { displayOnly: true } },
    ];
    const { lines, images } = await liveAndTrashed(home, store.session('Hi', { turns }).id);
    assert.deepEqual(lines, [
      'user: Hi',
      'note: [SYSTEM] Go on',
      'thinking: Hmm',
      'user: See @a.js',
      'note: a.js\ntotal',
      'user: [image]',
      'note: Disconnected',
    ]);
    assert.deepEqual(images, [png('pixels')]);
  });

  it('reads up to the cut in a torn file, and takes the title from it when the manifest is lost', async () => {
    const { home, registry, store } = setUp();
    const { id, manifest, messages } = store.session('Hi');
    write(messages, read(messages).slice(0, read(messages).indexOf('Done')));
    write(manifest, '{"ver');
    assert.equal((await registry.show({ id })).title, 'Hi');
    assert.deepEqual(await linesOf(home, id), [
      'user: Hi',
      'note: [Left out: 1 record that cannot be read.]',
    ]);
  });
});

describe('cline: its current store', () => {
  it('follows its variables, and resumes with the one that names the store', async () => {
    const home = newHome();
    home.variables.CLINE_DIR = home.path('work');
    const store = new ClineStore(home, home.path('work', 'data'));
    const { id } = store.fullSession('CANARY-zvanished');
    for (const [variable, name] of [
      ['CLINE_DB_DATA_DIR', 'db'],
      ['CLINE_SESSION_DATA_DIR', 'sessions'],
    ])
      fs.renameSync(store.path(name), (home.variables[variable] = home.path(`own-${name}`)));
    const how = await home.registry().resumption({ id });
    assert.ok('program' in how);
    assert.deepEqual([how.args, how.variables], [['--id', id], { CLINE_DATA_DIR: store.folder }]);
    await home.registry().delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual(home.traces('vanished'), []);
  });

  it('takes its team and its git index, and not a session whose id only begins as its own', async () => {
    const { registry, store } = setUp();
    const { id, scratch, subagent } = store.fullSession('CANARY-gone');
    const other = store.session('Other', { id: `${id}__mine` }).id;
    store.subagent(other, 'Look');
    for (const team_name of [id, other])
      store.row('teams.db', 'team_runs', { team_name, run_id: '1', message: 'Build' });
    const [{ deletedAgents }] = (await registry.delete({ select: byId(id) })).outcomes;
    assert.deepEqual([deletedAgents, fs.existsSync(scratch)], [[subagent], false]);
    assert.deepEqual(dump(store.path('db', 'teams.db')).team_runs, [`'${other}','1','Build'`]);
    assert.equal(dump(store.path('db', 'sessions.db')).sessions.length, 2);
  });

  it('keeps and names a prompt that another session typed too', async () => {
    const { store, purge } = setUp();
    const { id } = store.session('Run it', { turns: [user(text(typed('Only mine')))] });
    store.session('Run it');
    append(store.history, [{ prompt: 'Run it' }, { prompt: 'Only mine' }]);
    assert.deepEqual(
      (await purge(id)).remaining?.map(({ path }) => path),
      [store.history],
    );
    assert.equal(read(store.history), jsonl([{ prompt: 'Run it' }]));
  });

  it('blanks its lines in the logs, and names a schedule that ran it', async () => {
    const { store, purge } = setUp();
    const [{ id }, cron] = [store.session(), store.path('db', 'cron.db')];
    const log = write(store.path('logs', 'cline.log'), jsonl([{ ulid: id }, { ulid: 'other' }]));
    withDatabase(cron, (database) =>
      database.exec(`CREATE TABLE cron_runs AS SELECT '${id}' AS session_id`),
    );
    assert.deepEqual(
      (await purge(id)).remaining?.map(({ path }) => path),
      [cron],
    );
    assert.equal(read(log).trim(), '{"ulid":"other"}');
  });

  it('names its checkpoints in the repository above its folder, and leaves them', async () => {
    const { home, store, purge } = setUp();
    const [{ id }, without] = [store.session(), store.session()];
    const git = (...args: string[]) =>
      execFileSync('git', args, {
        cwd: home.path('projects'),
        env: home.variables,
        encoding: 'utf8',
      });
    git('init', '-q');
    git('-c', 'user.name=D', '-c', 'user.email=d@example.com', 'commit', '-qm.', '--allow-empty');
    git('update-ref', `refs/cline/checkpoints/${id}/1`, 'HEAD');
    git('pack-refs', '--all');
    assert.deepEqual((await purge(without.id)).remaining, []);
    assert.deepEqual(
      (await purge(id)).remaining?.map(({ path }) => path),
      [home.path('projects', '.git')],
    );
    assert.ok(git('for-each-ref').includes(id));
  });
});

describe('cline: signs of use', () => {
  it('may have any session open while its command line runs, in whatever folder', async () => {
    const { home, store, activityOf } = setUp();
    const { id } = store.session();
    await idleProcess(home, { argv0: 'cline' });
    assert.deepEqual(await activityOf(id), ['unknown']);
  });

  it('has in use what its hub has events of, and everything if some of those may be missing', async () => {
    const { store, activityOf } = setUp();
    const [earlier, loaded] = [store.session().id, store.session().id];
    await store.runHub();
    assert.deepEqual(await activityOf(earlier, loaded), ['unknown', 'unknown']);
    store.event(earlier, 'session.created');
    store.event(loaded, 'session.detached', {}, Date.now());
    assert.deepEqual(await activityOf(earlier, loaded), ['closed', 'unknown']);
    withDatabase(store.path('db', EVENTS), (database) =>
      database.exec('DELETE FROM hub_events WHERE sequence = 1'),
    );
    assert.deepEqual(await activityOf(earlier, loaded), ['unknown', 'unknown']);
  });

  it('does not vacuum while its hub runs, and never ends that', async () => {
    const { store, purge } = setUp();
    store.event(null, 'hub.client.registered');
    const { id } = store.fullSession('CANARY-gone');
    const hub = await store.runHub();
    const { outcome, cleanupPending, remaining } = await purge(id);
    assert.deepEqual([outcome, cleanupPending, hub.isRunning()], ['purged', true, true]);
    assert.match(JSON.stringify(remaining), /cline hub stop/);
  });
});

describe('cline: what is left of a session', () => {
  hasItsLeftoversCleaned((home) => {
    const store = new ClineStore(home);
    store.fullSession('CANARY-other');
    const gone = store.fullSession('CANARY-gone');
    store.ownDelete(gone);
    return { id: gone.id, state: () => snapshotWithRows(home) };
  });

  hasItsPromptsKept((home) => {
    const { id, folder } = new ClineStore(home).fullSession('CANARY-gone');
    fs.rmSync(folder, { recursive: true });
    return { id, said: ['user: CANARY-gone fix the cart'] };
  });

  isNoLongerOffered(
    'prompts',
    (home) => {
      const store = new ClineStore(home);
      const session = store.session();
      const away = home.path('away');
      fs.renameSync(session.folder, away);
      return { ...session, store, away };
    },
    {
      'its row names files in another folder': ({ id, store, away }) =>
        withDatabase(store.path('db', 'sessions.db'), (database) =>
          database
            .prepare('UPDATE sessions SET messages_path = ?')
            .run(path.join(away, `${id}.messages.json`)),
        ),
    },
  );

  isNoLongerOffered(
    'empty',
    (home) => {
      const store = new ClineStore(home);
      return { store, ...store.session('') };
    },
    { 'the hub has begun a turn of it': ({ id, store }) => store.event(id, 'run.started') },
  );
});

describe('cline: redacting signed blocks', () => {
  const key = madeUp('ghp_{a36}');
  async function redacted(block: object) {
    const { registry, store } = setUp();
    const { id, messages } = store.session('Hi', { turns: [assistant(block)] });
    const { outcomes } = await registry.redact({ select: byId(id) }, YES);
    return { outcomes, block: readJson(messages).messages[1].content[0] };
  }

  it('takes signed reasoning out whole', async () => {
    const { outcomes, block } = await redacted({
      type: 'thinking',
      thinking: key,
      signature: 's'.repeat(40),
    });
    assert.deepEqual([verdicts({ outcomes }), block], [['redacted'], text('[Reasoning removed]')]);
  });

  it('leaves and names a signed call, and reasoning that calls depend on', async () => {
    for (const kept of [
      { ...call('editor', { key }), signature: 's' },
      { type: 'thinking', thinking: key, call_id: 'rs_1' },
    ]) {
      const { outcomes, block } = await redacted(kept);
      assert.deepEqual(block, kept);
      assert.match(JSON.stringify(outcomes), /signed/);
    }
  });
});
