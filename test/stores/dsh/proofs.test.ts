import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DshStore } from '../../fixtures/dsh';
import { byId, YES } from '../../support/answers';
import { read, readJson, write } from '../../support/files';
import { needs } from '../../support/needs';
import {
  hasItsPromptsKept,
  isNoLongerOffered,
  moveBehindLink,
  namedByDelete,
  unmount,
} from '../../support/verdicts';
import { setUp } from './setup';

describe('DeepSeek Harness: an empty session', () => {
  isNoLongerOffered(
    'empty',
    (home) => {
      const store = new DshStore(home.root);
      const session = store.session({ blank: true });
      fs.mkdirSync(session.cwd, { recursive: true });
      store.register(session);
      store.cacheFile(session, 'New session');
      return { store, session, id: session.id };
    },
    {
      'a file lies beside its log': ({ session }) =>
        write(path.join(session.folder, 'plan.md'), 'Plan'),
      'the cache has its first prompt': ({ store, session }) =>
        store.cacheFile(session, 'Hi', 'Hello'),
      'it has a feedback note': ({ store, session }) => store.note(session, 'Wrong'),
      'its log has a newer generation': ({ session }) =>
        fs.renameSync(session.log, path.join(session.folder, 'session.v5.jsonl.zstd')),
      'a damaged log may be its subagent': ({ store, session }) =>
        write(store.session({ subagentOf: session }).log, 'garbled'),
    },
  );
});

describe('DeepSeek Harness: a session whose folder is gone', () => {
  hasItsPromptsKept((home) => {
    const store = new DshStore(home.root);
    const session = store.session();
    store.cacheFile(session, 'A title', 'CANARY-gone');
    fs.rmSync(session.folder, { recursive: true });
    return { id: session.id, said: ['user: CANARY-gone'] };
  });

  isNoLongerOffered(
    'leftovers',
    (home) => {
      const store = new DshStore(home.root);
      const session = store.session();
      store.register(session);
      fs.rmSync(session.folder, { recursive: true });
      return { store, id: session.id, cached: store.cacheFile(session, 'A title') };
    },
    {
      'the registry has another version': ({ store }) =>
        write(store.registry, { ...readJson(store.registry), unit: { version: 3 } }),
      'a log has a newer generation': ({ store }) => store.session({ generation: 5 }),
      'its cached record is damaged': ({ cached }) => write(cached, '{'),
      'the records are behind a link': ({ store }) => moveBehindLink(store.path('storages')),
      'a patch that is a link may move the logs': ({ store }) =>
        moveBehindLink(write(store.path('cordis.patch.yml'), '- id: session-persistence-jsonl')),
    },
  );
});

describe('DeepSeek Harness: what a delete cannot see', () => {
  it('names a damaged registry, attachments on a missing disk, and what may be a subagent', async () => {
    const { store, registry } = setUp();
    const session = store.fullSession('Canary');
    const subagent = store.session({ subagentOf: session });
    const shelf = store.path('attachments', 'v1', 'objects');
    write(subagent.log, 'garbled');
    write(store.registry, read(store.registry).slice(0, -1));
    unmount(shelf);
    assert.deepEqual(
      (await namedByDelete(registry, session.id)).sort(),
      [shelf, subagent.folder, store.registry].sort(),
    );
  });

  for (const [how, hide] of Object.entries({
    'a link': moveBehindLink,
    'a broken link': unmount,
  })) {
    it(`keeps a spill for a fork behind ${how}`, async () => {
      const { store, registry } = setUp();
      const source = store.session();
      const spill = store.spill(source, 'Output');
      hide(store.session({ forkOf: source }).folder);
      await namedByDelete(registry, source.id);
      await registry.purge({ select: byId(source.id) }, YES);
      assert.equal(read(spill), 'Output');
    });
  }
});

describe('DeepSeek Harness: a closed session', () => {
  it('is unknown after a failed process query only if it has no lock that could tell', async () => {
    needs('the flock program');
    const { home, store } = setUp();
    store.session({ title: 'lockless' });
    const lockOf = (title: string) =>
      write(path.join(store.session({ title }).folder, 'session.lock'));
    lockOf('free');
    unmount(lockOf('unseen'));
    const all = () => Promise.reject(new Error('ps failed'));
    const env = home.envWith({ processes: { ...home.env.processes, all } });
    const { sessions } = await home.registry({ env }).list();
    assert.deepEqual(Object.fromEntries(sessions.map(({ title, activity }) => [title, activity])), {
      lockless: 'unknown',
      free: 'closed',
      unseen: 'unknown',
    });
  });
});
