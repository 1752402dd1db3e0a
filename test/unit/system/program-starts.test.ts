// On Windows and macOS each question about processes may start a program. These count the starts.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { mock } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { findWindows } from '../../../src/ipc/socket/caller';
import { lookForProcess, processTable } from '../../../src/system/processes';
import { flockHolders } from '../../../src/system/processes/flocks';
import { posixProcesses } from '../../../src/system/processes/posix';
import { ANY_TIME } from '../../../src/system/processes/recent-answers';
import { ProcessSnapshot } from '../../../src/system/processes/snapshot';
import { PiStore } from '../../fixtures/pi';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { read, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { needs } from '../../support/needs';
import { asPowerShellWrites } from '../../support/powershell';
import { standIn } from '../../support/programs';
import { claudeRecord, idleProcess } from '../../support/running';
import { eventually } from '../../support/wait';

const STARTED = '2026-01-02T03:04:05.6780000Z';

/** The clock moves only when told, so that a slow machine does not age an answer. */
function stopClock(home: TestHome) {
  let now = Date.now();
  const { mock: clock } = mock.method(Date, 'now', () => (now += 0.01));
  home.onDispose(() => clock.restore());
  return (ms: number) => (now += ms);
}

/** A stand-in for PowerShell that lists the processes given to `show`, and counts its starts. */
function onWindows(home: TestHome) {
  const [rows, log] = [write(home.path('rows')), write(home.path('starts'))];
  standIn(home, 'powershell.exe', `echo >>"${log}"; cat "${rows}"`);
  const show = (pid: number, command = 'node', started = STARTED) =>
    fs.appendFileSync(
      rows,
      asPowerShellWrites({ pid, parent: 4, name: 'a.exe', command, started }),
    );
  show(process.pid);
  const machine = { ...home.env, platform: 'win32' as const };
  return {
    env: { ...machine, processes: processTable(machine) },
    rows,
    show,
    async startsDuring(work: () => Promise<unknown>) {
      const before = read(log).length;
      await work();
      return read(log).length - before;
    },
  };
}

/** Three open sessions, two windows, and a session that only the list of processes can call closed. */
async function busyDesk() {
  const { home, store } = claudeHome();
  const windows = onWindows(home);
  const open = [];
  for (let count = 0; count < 3; count++) {
    const [{ id }, running] = [store.session(), await idleProcess(home)];
    claudeRecord(store, running, { sessionId: id, pidDomain: undefined });
    windows.show(running.pid, 'claude.exe');
    open.push({ id, ...running });
  }
  for (const { pid } of open.slice(0, 2)) {
    const fields = { pid, start: String(Date.parse(STARTED)), terminalPids: [], focusedAt: 1 };
    const place = { place: `${home.env.hostname} `, socket: '', token: '' };
    write(home.path('.session-registry', 'windows', `${pid}.json`), { ...fields, ...place });
  }
  const pi = new PiStore(home).session('Old');
  fs.utimesSync(pi.file, 0, 0);
  return { home, store, open, pi, ...windows };
}

describe('PowerShell', () => {
  it('starts once for a listing, and once for a delete', async () => {
    const { home, store, env, startsDuring } = await busyDesk();
    const [registry, { id }, pass] = [home.registry({ env }), store.session(), stopClock(home)];
    const listing = async () => {
      const { sessions } = await registry.list();
      assert.equal(sessions.filter(({ activity }) => activity === 'open').length, 3);
      assert.equal((await findWindows(env)).others.length, 2);
    };
    const deleting = async () =>
      assert.deepEqual(verdicts(await registry.delete({ select: byId(id) })), ['deleted']);
    for (const operation of [listing, listing, deleting])
      assert.equal(await startsDuring(() => (pass(10), operation().then(() => pass(10)))), 1);
  });

  it('starts again when the person has taken a while to answer, and sees who came meanwhile', async () => {
    const { home, env, show, pi } = await busyDesk();
    const pass = stopClock(home);
    const confirm = async () => {
      show((await idleProcess(home)).pid, 'pi');
      pass(5000);
      return 'accepted' as const;
    };
    const result = await home
      .registry({ env })
      .delete({ select: byId(pi.id), purge: true }, { confirm });
    assert.deepEqual(verdicts(result), ['session/delete-live']);
  });

  it('starts again after the move for an agent that has no other sign, whose session then returns', async () => {
    const { home, env, show, pi } = await busyDesk();
    stopClock(home);
    const confirm = async () => (show((await idleProcess(home)).pid, 'pi'), 'accepted' as const);
    const result = await home
      .registry({ env })
      .delete({ select: byId(pi.id), purge: true }, { confirm });
    assert.deepEqual([verdicts(result), fs.existsSync(pi.file)], [['session/delete-live'], true]);
  });

  it('is tried again by idle work a minute after it has failed', async () => {
    const home = newHome();
    const [{ env, rows }, pass] = [onWindows(home), stopClock(home)];
    const sound = read(rows);
    write(rows, 'junk');
    await assert.rejects(env.processes.all(ANY_TIME));
    write(rows, sound);
    await assert.rejects(env.processes.all(ANY_TIME));
    pass(61_000);
    assert.equal((await env.processes.all(ANY_TIME)).length, 1);
  });

  it('does not start while idle, and yet a killed session is seen to close', async () => {
    const { home, env, open, startsDuring } = await busyDesk();
    home.configure({ safetyNet: 'all' });
    let changes = 0;
    const registry = home.registry({ env, onChange: () => changes++ });
    await registry.pin({ refs: byId(open[1].id), pinned: true });
    await registry.schedule({ ref: { id: open[0].id } }, YES);
    await registry.protect();
    await registry.list({ watch: true });
    const pass = stopClock(home);
    const idle = async () => {
      pass(60_000);
      await Promise.all([registry.deleteScheduled(), registry.protect(), registry.maintain()]);
      await sleep(3500);
      const before = changes;
      open[2].child.kill('SIGKILL');
      await eventually(() => assert.ok(changes > before));
    };
    assert.equal(await startsDuring(idle), 0);
    open[0].child.kill('SIGKILL');
    await once(open[0].child, 'exit');
    assert.deepEqual(verdicts(await registry.deleteScheduled()), ['deleted']);
  });

  it('is asked again before a process counts as gone because another had its pid', async () => {
    const home = newHome();
    const [{ env, show, rows }, { pid }] = [onWindows(home), await idleProcess(home)];
    const others = read(rows);
    show(pid, 'notepad.exe', '2020-01-01T00:00:00Z');
    await env.processes.all();
    write(rows, others);
    show(pid);
    const found = await lookForProcess(env.processes, { pid, start: String(Date.parse(STARTED)) });
    assert.equal(found.is, 'yes');
  });

  it("is not handed PowerShell 7's module path", async () => {
    const home = newHome({ PSMODULEPATH: 'C:\\Program Files\\PowerShell\\7\\Modules' });
    const { env, rows } = onWindows(home);
    standIn(home, 'powershell.exe', `[ -z "\${PSMODULEPATH+set}" ] && cat "${rows}"`);
    assert.equal((await env.processes.find(process.pid))?.startedAt, Date.parse(STARTED));
  });
});

describe('ps and lsof', () => {
  it('start once each for a look, and not while idle', async () => {
    needs('the flock program');
    const home = newHome();
    const [log, lock] = [write(home.path('starts')), write(home.path('lock'))];
    standIn(home, 'ps', `echo ps >>"${log}"; exec /bin/ps "$@"`);
    const variables = standIn(home, 'lsof', `echo lsof >>"${log}"; exec /usr/bin/lsof "$@"`);
    const holder = home.spawn('flock', [
      '--no-fork',
      lock,
      'bash',
      '-c',
      'echo; exec -a counted cat',
    ]);
    await once(holder.stdout!, 'data');
    const pass = stopClock(home);
    const processes = new ProcessSnapshot(posixProcesses(variables), 'darwin');
    const store = { env: home.envWith({ platform: 'darwin' }), processes };
    const look = async () => [
      (await processes.programs(/^counted/)).map(({ cwd }) => cwd),
      [...(await flockHolders(store, [lock], variables)).values()],
    ];
    pass(10);
    assert.deepEqual(await look(), [[home.root], [holder.pid]]);
    pass(60_000);
    processes.forget();
    assert.deepEqual(await processes.whileIdle(look), [[home.root], [holder.pid]]);
    holder.kill('SIGKILL');
    await once(holder, 'exit');
    assert.deepEqual(await processes.whileIdle(look), [[], []]);
    assert.equal(read(log), 'ps\nlsof\nlsof\n');
  });
});
