import assert from 'node:assert/strict';
import { OpenCodeStore } from '../../fixtures/opencode';
import { byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import { needs } from '../../support/needs';
import { insert } from '../../support/sqlite';
import { runningOpenCode, setUp2 } from './support';

const BUSY = { time_suspended: 2000, time_busy: 2000, time_idle: 1000 };

describe('OpenCode 2: a session in use', () => {
  const start = () => {
    const context = setUp2();
    const { home, store, sessions } = context;
    return {
      ...context,
      activities: async () =>
        Object.fromEntries((await sessions()).map((each) => [each.title, each.activity])),
      async startService() {
        const service = await runningOpenCode(home, store.cwd, 'serve', '--service');
        return { ...service, file: store.recordService(service.child.pid) };
      },
    };
  };

  it('is one that the service works on, and none once that has crashed', async () => {
    const { home, store, activities, startService } = start();
    const { quit } = await startService();
    store.newSession({ title: 'idle', at: Date.now() });
    const { id } = store.newSession({ title: 'working', row: BUSY });
    const background = store.newSession({ title: 'background' });
    const job = { session_id: background.id, status: 'running', recovery: '{}', time_created: 1 };
    store.edit((database) => insert(database, 'job', { notification_id: 'msg_1', ...job }));
    assert.deepEqual(await activities(), { idle: 'closed', working: 'busy', background: 'open' });
    const request = { select: byId(id), force: true, stopActivity: true };
    assert.deepEqual(verdicts(await home.registry().delete(request, YES)), [
      'session/delete-active',
    ]);
    await quit();
    assert.deepEqual(await activities(), {
      idle: 'closed',
      working: 'closed',
      background: 'closed',
    });
  });

  it("is unknown, if it has unfinished work, while the service's file is damaged", async () => {
    const { store, activities } = start();
    store.newSession({ title: 'idle' });
    store.newSession({ title: 'working', row: BUSY });
    write(store.recordService(1), '{"pid":');
    assert.deepEqual(await activities(), { idle: 'closed', working: 'unknown' });
  });

  it('is busy under a server of its own that began the turn', async () => {
    needs('the working folders of processes');
    const { home, store, activities } = start();
    await runningOpenCode(home, home.path('elsewhere'), 'serve', '--stdio');
    const now = Date.now();
    store.newSession({ title: 'working', row: { time_suspended: now, time_busy: now } });
    store.newSession({ title: 'crashed', row: BUSY });
    store.newSession({ title: 'idle' });
    assert.deepEqual(await activities(), { working: 'busy', crashed: 'unknown', idle: 'closed' });
  });

  it("may be in a running interface's tabs or arguments", async () => {
    needs('the working folders of processes');
    const { home, store, activities } = start();
    const [named, tab, otherTab] = ['named', 'tab', 'other tab'].map(
      (title) => store.newSession({ title }).id,
    );
    const folder = home.path('elsewhere');
    store.openTab(tab, '', folder);
    store.openTab(otherTab, '');
    const { quit } = await runningOpenCode(home, folder, '.', '-s', named);
    assert.deepEqual(await activities(), {
      named: 'unknown',
      tab: 'unknown',
      'other tab': 'closed',
    });
    write(store.tabs, '{');
    assert.equal((await activities())['other tab'], 'unknown');
    await quit();
    assert.deepEqual(new Set(Object.values(await activities())), new Set(['closed']));
  });

  it('hides no leftovers and holds up no purge while only the service runs', async () => {
    const { home, store, suggested, erase, startService } = start();
    const gone = new OpenCodeStore(home.root).session();
    store.upgrade().ownDelete(gone.id);
    const { id } = store.fullSession2('CANARY');
    await startService();
    assert.deepEqual(await suggested('leftovers'), [gone.id]);
    assert.deepEqual([(await erase(id)).cleanupPending, home.traces('CANARY')], [false, []]);
  });
});
