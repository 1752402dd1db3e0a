import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { copilotCli } from '../../../src/agents/copilot-cli';
import { CopilotStore } from '../../fixtures/copilot-cli';
import { byId, verdicts, YES } from '../../support/answers';
import { failReads } from '../../support/failing-reads';
import { append, read, symlink, write } from '../../support/files';
import { needs } from '../../support/needs';
import { idleProcess } from '../../support/running';
import { withDatabase } from '../../support/sqlite';
import {
  hasItsPromptsKept,
  isNoLongerOffered,
  moveBehindLink,
  assertRefusedWithout,
  namedByDelete,
  unmount,
} from '../../support/verdicts';
import { copilotHome } from './setup';

const alter = ({ database }: CopilotStore, sql: string) =>
  withDatabase(database, (opened) => opened.exec(sql));

describe('Copilot CLI: an empty session', () => {
  isNoLongerOffered(
    'empty',
    (home) => {
      const store = new CopilotStore(home.root);
      fs.mkdirSync(store.cwd, { recursive: true });
      store.session();
      const made = store.unused();
      write(path.join(made.folder, 'checkpoints', 'index.md'), '# Checkpoint History');
      return { store, ...made };
    },
    {
      'it has a file backup': ({ folder }) =>
        write(path.join(folder, 'rewind-file-snapshots', 'backups', 'a1'), 'Before the edit'),
      'it has a plan': ({ folder }) => write(path.join(folder, 'plan.md'), 'Plan'),
      'its log is in another form': ({ events }) => write(`${events}.zst`, 'Packed'),
      'its log has a newer format': ({ store, events }) =>
        append(events, [store.event('session.start', { version: 2 })]),
      'the database has its turns': ({ store, id }) => store.index(id, 'Hello'),
      'the table of turns is not known': ({ store }) =>
        alter(store, 'ALTER TABLE turns RENAME TO t'),
    },
  );
});

describe('Copilot CLI: a session whose folder is gone', () => {
  hasItsPromptsKept((home) => {
    const store = new CopilotStore(home.root);
    const { id, folder } = store.session({ prompt: 'CANARY-gone' });
    alter(store, "ALTER TABLE turns ADD assistant_response DEFAULT 'Done.'");
    fs.rmSync(folder, { recursive: true });
    return { id, said: ['user: CANARY-gone', 'assistant: Done.'] };
  });

  isNoLongerOffered(
    'leftovers',
    (home) => {
      const store = new CopilotStore(home.root);
      const made = store.session();
      store.deleteAsCopilot(made);
      return { store, ...made };
    },
    {
      'the schema is newer': ({ store }) => alter(store, 'UPDATE schema_version SET version = 9'),
      'the database is a link': ({ store }) => moveBehindLink(store.database),
      'the logs cannot be seen': ({ store }) => unmount(store.path('logs')),
      'it has been packed': ({ folder }) => write(`${folder}.tar.gz`, 'Packed'),
    },
  );
});

describe('Copilot CLI: a session whose first project is gone', () => {
  const resume = (store: CopilotStore) =>
    store.event('session.resume', { context: { cwd: path.dirname(store.root) } });
  isNoLongerOffered(
    'project-gone',
    (home) => {
      const store = new CopilotStore(home.root);
      return { store, ...store.session() };
    },
    {
      'it was resumed in another, long before the end of its log': ({ store, events }) =>
        append(events, [
          resume(store),
          store.event('assistant.message', { content: 'x'.repeat(300_000) }),
        ]),
      'its log is damaged': ({ events }) => fs.appendFileSync(events, '\0\0garbled'),
    },
  );
});

describe('Copilot CLI: what a delete cannot see', () => {
  const HIDDEN: Record<string, (store: CopilotStore) => string> = {
    'a table with other columns': (store) => (
      alter(store, 'ALTER TABLE checkpoints RENAME session_id TO owner'),
      store.database
    ),
    'a damaged list': (store) => {
      const file = store.path('open-sessions-state.json');
      return write(file, read(file).slice(0, -1));
    },
  };
  for (const [what, hide] of Object.entries(HIDDEN)) {
    it(`names ${what}, and so does the purge`, async () => {
      const { store, registry } = copilotHome();
      const { id } = store.session();
      const place = hide(store);
      assert.deepEqual(await namedByDelete(registry, id), [place]);
      const { outcomes } = await registry.purge({ select: byId(id) }, YES);
      assert.ok(JSON.stringify(outcomes).includes(path.basename(place)), JSON.stringify(outcomes));
    });
  }

  it('is refused while its database is on a missing disk', async () => {
    const { store, registry } = copilotHome();
    await assertRefusedWithout(registry, store.session().id, store.database);
  });

  it('fails only for a session with tool output while the temp folder cannot be listed', async () => {
    const { home, store } = copilotHome();
    const registry = home.registry({ agents: [copilotCli] });
    const [plain, withOutput] = [store.session(), store.session()];
    store.toolOutput(withOutput, 'Output');
    const undo = failReads(home.path('tmp'), 'EACCES');
    try {
      assert.deepEqual(await namedByDelete(registry, plain.id), []);
      const result = await registry.delete({ select: byId(withOutput.id) }, YES);
      assert.deepEqual(verdicts(result), ['session/delete-failed']);
    } finally {
      undo();
    }
  });

  it('takes the rows and prompts in a second store that shares the sessions', async () => {
    const { home, store, purge } = copilotHome();
    const { id } = store.session({ prompt: 'CANARY-zvanished' });
    const twin = new CopilotStore(home.root, home.path('work'));
    twin.index(id, 'CANARY-zvanished');
    twin.type('CANARY-zvanished');
    symlink(store.path('session-state'), twin.path('session-state'), 'junction');
    home.configure({ extraRoots: { 'copilot-cli': [twin.root] } });
    await purge(id);
    assert.deepEqual(home.traces('vanished'), []);
  });

  for (const [how, hide] of Object.entries({
    'a link': moveBehindLink,
    'a broken link': unmount,
  })) {
    it(`keeps tool output for a fork behind ${how}`, async () => {
      const { store, registry } = copilotHome();
      const source = store.session();
      const output = store.toolOutput(source, 'Output');
      hide(store.fork(source).folder);
      await namedByDelete(registry, source.id);
      await registry.purge({ select: byId(source.id) }, YES);
      assert.equal(read(output), 'Output');
    });
  }
});

describe('Copilot CLI: a closed session', () => {
  it('is unknown only if its release writes no lock, and a CLI without one runs in its project', async () => {
    needs('the working folders of processes');
    const { home, store, sessionOf } = copilotHome();
    const [old, current] = [store.bare({ version: '0.0.400' }), store.bare()];
    const activities = async () => [
      (await sessionOf(old.id))?.activity,
      (await sessionOf(current.id))?.activity,
    ];
    fs.mkdirSync(store.cwd, { recursive: true });
    await idleProcess(home, { argv0: 'copilot' });
    store.lock(store.bare(), (await idleProcess(home, { argv0: 'copilot', cwd: store.cwd })).pid);
    assert.deepEqual(await activities(), ['closed', 'closed']);
    await idleProcess(home, { argv0: 'copilot', cwd: store.cwd });
    assert.deepEqual(await activities(), ['unknown', 'closed']);
  });

  it('stays closed when the process query fails, while a locked one is refused even with force', async () => {
    const { home, store, runningCli } = copilotHome();
    const [locked, closed] = [store.session(), store.session()];
    store.lock(locked, (await runningCli('--server')).pid);
    const all = () => Promise.reject(new Error('ps failed'));
    const registry = home.registry({
      env: home.envWith({ processes: { ...home.env.processes, all } }),
    });
    const result = await registry.delete({ select: byId(locked.id), force: true }, YES);
    assert.deepEqual(verdicts(result), ['session/delete-live']);
    assert.deepEqual(await namedByDelete(registry, closed.id), []);
  });
});
