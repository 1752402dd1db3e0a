import assert from 'node:assert/strict';
import { once } from 'node:events';
import { byId, YES } from '../../support/answers';
import { withDatabase } from '../../support/sqlite';
import { canMount, mountVolume } from '../../support/volumes';
import { runningCodex, setUp } from './support';

/** A thread, beside 10 MB of another's log rows. */
function largeLog() {
  const world = setUp();
  const { id } = world.store.fullThread('CANARY');
  const file = world.store.path('logs_2.sqlite');
  withDatabase(file, (database) =>
    database.exec(
      "INSERT INTO logs (feedback_log_body, thread_id) VALUES (zeroblob(1e7), 'other')",
    ),
  );
  return { ...world, id, file };
}

describe('Codex: a large database', () => {
  it('is not cleared while Codex runs, even if it has closed the file', async () => {
    const { home, store, registry, id, file } = largeLog();
    const { child } = await runningCodex(home, store, { commandLine: 'codex app-server' });
    const [{ remaining }] = (await registry.delete({ select: byId(id), purge: true }, YES))
      .outcomes;
    assert.match(remaining!.find(({ path }) => path === file)!.why, /once Codex has quit/);
    child.kill();
    await once(child, 'exit');
    assert.deepEqual([(await registry.doctor()).pendingCleanups, home.traces('CANARY')], [[], []]);
  });

  if (canMount)
    it('is cleared though the temp folder is smaller than it', async () => {
      const { home, id } = largeLog();
      mountVolume(home, home.variables.TMPDIR, '1m');
      const { outcomes } = await home.json('delete', id, '--purge', '--yes');
      assert.deepEqual([outcomes[0].cleanupPending, home.traces('CANARY')], [false, []]);
    });
});
