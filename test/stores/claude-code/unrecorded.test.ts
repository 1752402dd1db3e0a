import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ClaudeStore } from '../../fixtures/claude-code';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { assertAllExist, read, symlink, write } from '../../support/files';
import { needs } from '../../support/needs';
import { idleProcess, runningClaude } from '../../support/running';

function world() {
  const { home, store, registry } = claudeHome();
  const cwd = home.path('projects', 'shop');
  fs.mkdirSync(cwd, { recursive: true });
  const start = (...args: string[]) => idleProcess(home, { argv0: 'claude', cwd, args });
  const assertUnknown = async (sessions: { id: string }[], lister = registry) => {
    const inUse = (await lister.list()).sessions.filter(({ activity }) => activity !== 'closed');
    assert.deepEqual(
      inUse.map(({ sessionId, activity }) => [sessionId, activity]).sort(),
      sessions.map(({ id }) => [id, 'unknown']).sort(),
    );
  };
  return { home, store, registry, cwd, start, assertUnknown };
}

describe('Claude Code: a process that names no session in a record', () => {
  it('as a teammate, holds its own session and its lead’s, and keeps the team in place', async () => {
    const { store, registry, start, assertUnknown } = world();
    const lead = store.session();
    const { name, config } = store.team(lead, 'CANARY');
    const [ann] = ['ann', 'bob'].map((agentName) =>
      store.session({ fields: { teamName: name, agentName } }),
    );
    const teammate = await start('--agent-name', 'ann', '--team-name', name);
    store.session({ at: new Date() });
    await assertUnknown([lead, ann]);
    assert.deepEqual(verdicts(await registry.delete({ select: byId(ann.id) })), [
      'session/delete-live',
    ]);
    const forced = await registry.delete({ select: byId(lead.id), force: true, purge: true }, YES);
    assert.ok(forced.outcomes[0].remaining?.some(({ path }) => config.startsWith(path)));
    assertAllExist([config]);
    assert.ok(teammate.isRunning());
  });

  it('may hold what its arguments name, and what was written in its project since it began', async () => {
    needs('the working folders of processes');
    const { store, start, assertUnknown } = world();
    store.session();
    const named = store.session({ cwd: '/elsewhere' });
    await start('--resume', named.id);
    store.session({ cwd: '/elsewhere', at: new Date() });
    await assertUnknown([named, store.session({ at: new Date() })]);
  });

  it('holds nothing here if its record is in another store', async () => {
    const { home, store, cwd, assertUnknown } = world();
    const work = new ClaudeStore(home.root, home.path('.claude-work'));
    await runningClaude(home, work, { sessionId: 'theirs' }, { argv0: 'claude', cwd });
    store.session({ at: new Date() });
    await assertUnknown([]);
  });

  const DAMAGE = {
    'is empty': (file: string) => write(file, ''),
    'cannot be opened': (file: string) => (fs.rmSync(file), symlink(file, file)),
  };
  for (const [how, damage] of Object.entries(DAMAGE)) {
    it(`may hold any session of its project if its record ${how}, until it ends`, async () => {
      needs('the working folders of processes');
      const { home, store, cwd, assertUnknown } = world();
      const session = store.session();
      store.session({ cwd: '/elsewhere' });
      const { record, pid } = await runningClaude(home, store, { sessionId: session.id }, { cwd });
      damage(record);
      await assertUnknown([session]);
      fs.renameSync(record, record.replace(`${pid}.json`, `${2 ** 22 + 1}.json`));
      await assertUnknown([]);
    });
  }

  it('may hold only the session that a torn record still names', async () => {
    const { home, store, cwd, assertUnknown } = world();
    const [session] = [store.session(), store.session()];
    const { record } = await runningClaude(home, store, { sessionId: session.id }, { cwd });
    write(record, read(record).slice(0, -2));
    await assertUnknown([session]);
  });

  it('leaves the jobs in doubt when the daemon’s roster is damaged', async () => {
    const { store, assertUnknown } = world();
    const [job] = [store.fullSession('CANARY'), store.session()];
    write(store.path('daemon', 'roster.json'), '{"workers":{');
    await assertUnknown([job]);
  });

  it('when no process can be listed, leaves in doubt only the sessions that depend on that', async () => {
    const { home, store, assertUnknown } = world();
    const [recorded, lead] = [store.session(), store.session(), store.session()];
    const teamName = store.team(lead, 'CANARY').name;
    const teammate = store.session({ fields: { teamName, agentName: 'ann' } });
    const old = store.session({ fields: { version: '2.0.60' } });
    await runningClaude(home, store, { sessionId: recorded.id });
    const all = () => Promise.reject(new Error('ps failed'));
    const env = home.envWith({ processes: { ...home.env.processes, all } });
    await assertUnknown([recorded, lead, teammate, old], home.registry({ env }));
  });
});
