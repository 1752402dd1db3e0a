import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { DEAD_PID } from '../../fixtures/copilot-cli';
import { byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import { needs } from '../../support/needs';
import { idleProcess } from '../../support/running';
import { copilotHome } from './setup';

const forced = (id: string) => ({ select: byId(id), force: true, stopActivity: true });

describe('Copilot CLI: a session in use', () => {
  it('is closed when its lock names an ended process, or a pid that was used again', async () => {
    const { store, sessionOf, runningCli } = copilotHome();
    const made = store.session();
    store.markOpen(made.id, true);
    store.lock(made, DEAD_PID);
    write(path.join(made.folder, `inuse.${DEAD_PID}.hold`));
    fs.utimesSync(store.lock(made, (await runningCli()).pid), 1000, 1000);
    assert.equal((await sessionOf(made.id))?.activity, 'closed');
  });

  it('is open or busy, and its process is ended only with force', async () => {
    const { store, registry, sessionOf, runningCli } = copilotHome();
    const [made, cli] = [store.session(), await runningCli()];
    store.lock(made, cli.pid);
    assert.equal((await sessionOf(made.id))?.activity, 'open');
    const refused = await registry.delete({ select: byId(made.id) }, YES);
    assert.deepEqual([verdicts(refused), cli.isRunning()], [['session/delete-live'], true]);
    store.markOpen(made.id, true);
    assert.equal((await sessionOf(made.id))?.activity, 'busy');
    assert.deepEqual(verdicts(await registry.delete(forced(made.id), YES)), ['deleted']);
    assert.equal(cli.isRunning(), false);
  });

  it('is busy for as long as a headless run holds it', async () => {
    const { store, sessionOf, runningCli } = copilotHome();
    const made = store.bare();
    store.lock(made, (await runningCli('-p', 'work')).pid);
    assert.equal((await sessionOf(made.id))?.activity, 'busy');
  });

  it('never has a process ended that holds another session, even since the question', async () => {
    const { store, registry, runningCli } = copilotHome();
    const [made, other, cli] = [store.session(), store.session(), await runningCli()];
    store.lock(made, cli.pid);
    const confirm = async () => (store.lock(other, cli.pid), 'accepted' as const);
    assert.deepEqual(verdicts(await registry.delete(forced(made.id), { confirm })), [
      'session/delete-live',
    ]);
    const { outcomes } = await registry.delete(forced(made.id), YES);
    assert.match(outcomes[0].reason!, /1 other session open/);
    assert.ok(cli.isRunning());
  });

  it('never has a server or an editor ended', async () => {
    const { home, store, registry, runningCli } = copilotHome();
    for (const host of [await runningCli('--server', '--stdio'), await idleProcess(home)]) {
      const made = store.session();
      store.lock(made, host.pid);
      const result = await registry.delete(forced(made.id), YES);
      assert.deepEqual([verdicts(result), host.isRunning()], [['session/delete-live'], true]);
    }
  });

  it('goes by the flock where the pid says otherwise', async () => {
    needs('the flock program');
    const { home, store, registry, sessionOf, runningCli } = copilotHome();
    const [held, unheld, cli] = [store.session(), store.session(), await runningCli()];
    store.lock(held, DEAD_PID);
    const hold = write(path.join(held.folder, `inuse.${DEAD_PID}.hold`));
    await once(home.spawn('flock', ['-F', hold, 'sh', '-c', 'echo; exec cat']).stdout!, 'data');
    assert.equal((await sessionOf(held.id))?.activity, 'open');
    assert.deepEqual(verdicts(await registry.delete(forced(held.id), YES)), [
      'session/delete-live',
    ]);

    store.lock(unheld, cli.pid);
    write(path.join(unheld.folder, `inuse.${cli.pid}.hold`));
    assert.equal((await sessionOf(unheld.id))?.activity, 'unknown');
    const result = await registry.delete(forced(unheld.id), YES);
    assert.deepEqual([verdicts(result), cli.isRunning()], [['deleted'], true]);
  });

  it("is refused when it is the caller's own", async () => {
    const { home, store } = copilotHome();
    const [own, other] = [store.session(), store.session()];
    home.variables.COPILOT_AGENT_SESSION_ID = own.id;
    const attempt = async (id: string) =>
      verdicts(await home.registry().delete({ ...forced(id), caller: {} }, YES));
    assert.deepEqual(await attempt(own.id), ['session/delete-live']);
    assert.deepEqual(await attempt(other.id), ['deleted']);
  });
});
