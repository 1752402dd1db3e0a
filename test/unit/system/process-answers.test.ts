import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { mock } from 'node:test';
import { LockBusy, ProcessLock } from '../../../src/system/process-lock';
import { lookForProcess, processTable } from '../../../src/system/processes';
import { flockHolders } from '../../../src/system/processes/flocks';
import { filesBeingWritten, holdersOfFiles } from '../../../src/system/processes/open-files';
import { posixProcesses } from '../../../src/system/processes/posix';
import { ProcessSnapshot } from '../../../src/system/processes/snapshot';
import type { ProcessTable } from '../../../src/system/processes/table';
import { run } from '../../../src/system/run';
import { PiStore } from '../../fixtures/pi';
import { failReads, garbleReads } from '../../support/failing-reads';
import { symlink, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { needs } from '../../support/needs';
import { asPowerShellWrites } from '../../support/powershell';
import { standIn } from '../../support/programs';
import { idleProcess } from '../../support/running';

const look = (table: ProcessTable, pid: number) => new ProcessSnapshot(table, 'linux').find(pid);

async function lockedFile(home: TestHome, name: string) {
  const file = write(home.path(name));
  const child = home.spawn('flock', ['--no-fork', file, 'sh', '-c', 'echo; exec cat']);
  await once(child.stdout!, 'data');
  return { file, pid: child.pid! };
}

describe('a poor answer about processes', () => {
  beforeEach(() => needs('/proc'));

  describe('from ps', () => {
    const real = '/bin/ps "$@"';
    const ANSWERS: Record<string, (pid: number) => string> = {
      fails: () => `${real}; exit 1`,
      'is empty': () => 'true',
      'is cut off': () => `${real} | head -c -3`,
      'has a line that does not parse': (pid) => `${real} | sed 's/^ *${pid} /?? /'`,
      'has a date that is none': (pid) => `${real} | sed -E '/^ *${pid} /s/[0-9:]{8}/99:99:99/'`,
      'lacks our own process': () => `${real} | grep -v '^ *${process.pid} '`,
    };
    for (const [how, script] of Object.entries(ANSWERS)) {
      it(`that ${how} is no answer, and is not quoted`, async () => {
        const home = newHome();
        const { pid } = await idleProcess(home, { args: ['CANARY'] });
        const table = posixProcesses(standIn(home, 'ps', script(pid)));
        await assert.rejects(table.all(), ({ message }) => message.length < 60);
        assert.equal((await look(table, pid)).is, 'unknown');
        assert.equal((await look(table, 99_999_999)).is, 'no');
      });
    }

    it('that hides a process leaves only that one unknown', async () => {
      const home = newHome();
      const { pid } = await idleProcess(home);
      const table = posixProcesses(standIn(home, 'ps', `${real} | grep -v '^ *${pid} '`));
      assert.equal((await look(table, pid)).is, 'unknown');
      assert.equal((await look(table, process.pid)).is, 'yes');
    });
  });

  describe('from PowerShell', () => {
    const row = (pid: number, fields: object = {}) =>
      `echo '${asPowerShellWrites({ pid, parent: 4, name: 'a.exe', started: '2026-01-02T03:04:05Z', ...fields })}'`;
    const tableOf = (home: TestHome, script: string) => {
      standIn(home, 'powershell.exe', script);
      return processTable({ ...home.env, platform: 'win32' });
    };
    for (const [how, script] of Object.entries({
      'is empty': 'true',
      'has a line that does not parse': `${row(process.pid)}; echo 'WARNING: out of memory'`,
      'is cut off': `${row(process.pid)}; printf '123,34'`,
      'lacks our own process': row(4),
    })) {
      it(`that ${how} is no answer`, async () => {
        const table = tableOf(newHome(), script);
        await assert.rejects(table.all());
        await assert.rejects(table.find(process.ppid));
      });
    }

    it('keeps a process that shows neither its command line nor its start', async () => {
      const elevated = row(process.ppid, { name: 'codex.exe', command: null, started: null });
      const table = tableOf(newHome(), `${row(process.pid)}; ${elevated}`);
      assert.equal((await new ProcessSnapshot(table, 'win32').programs(/^codex/)).length, 1);
      assert.equal((await lookForProcess(table, { pid: process.ppid, start: '1' })).is, 'unknown');
    });
  });

  describe('from /proc', () => {
    const failing = (home: TestHome, pid: number, code: string) => {
      const original = fs.readFileSync;
      const { mock: reading } = mock.method(fs, 'readFileSync', (file: string, as: 'utf8') => {
        if (!String(file).startsWith(`/proc/${pid}/`)) return original(file, as);
        throw Object.assign(new Error(code), { code });
      });
      home.onDispose(() => reading.restore());
    };
    for (const [option, code] of Object.entries({ 'hidepid=1': 'EPERM', 'hidepid=2': 'ENOENT' })) {
      it(`with ${option} leaves only the hidden process unknown`, async () => {
        const home = newHome();
        const { pid } = await idleProcess(home);
        failing(home, pid, code);
        if (code === 'ENOENT') {
          const names = fs.readdirSync('/proc').filter((name) => name !== String(pid));
          const { mock: listing } = mock.method(fs, 'readdirSync', () => names);
          home.onDispose(() => listing.restore());
        }
        assert.equal((await look(home.env.processes, pid)).is, 'unknown');
        assert.equal((await look(home.env.processes, process.pid)).is, 'yes');
      });
    }

    it('is no answer when one of our processes cannot be read or parsed', async () => {
      const home = newHome();
      const { pid, start } = await idleProcess(home);
      for (const text of ['', 'junk', `${pid} (node) S 1 2`]) {
        const undo = garbleReads(`/proc/${pid}/stat`, text);
        const found = await lookForProcess(home.env.processes, { pid, start }).finally(undo);
        assert.equal(found.is, 'unknown');
      }
      failing(home, pid, 'EMFILE');
      await assert.rejects(home.env.processes.all());
    });

    it('about open files is not taken for none', async () => {
      const home = newHome();
      const { pid } = await idleProcess(home);
      home.onDispose(failReads(`/proc/${pid}/fd`, 'EIO'));
      assert.equal(await filesBeingWritten(home.env, pid), undefined);
      assert.throws(() => holdersOfFiles(() => true));
    });

    it('about locks leaves unknown only the files that it does not show as held', async () => {
      const home = newHome();
      const [{ file, pid }, free] = [await lockedFile(home, 'held'), write(home.path('free'))];
      const broken = home.path('broken');
      symlink(home.path('unmounted', 'lock'), broken);
      const holders = async () =>
        Object.fromEntries(await flockHolders(home, [file, free, broken, home.path('none')]));
      assert.deepEqual(await holders(), { [file]: pid, [broken]: 'unknown' });
      const line = `1: FLOCK  ADVISORY  WRITE ${pid} 00:1a:${fs.statSync(file).ino} 0 EOF\n`;
      home.onDispose(garbleReads('/proc/locks', `${line}2: FLO\n`));
      assert.deepEqual(await holders(), { [file]: pid, [free]: 'unknown', [broken]: 'unknown' });
    });
  });

  describe('from lsof', () => {
    it('is read whatever letters the paths have', async () => {
      const home = newHome();
      const [{ file, pid }, free] = [await lockedFile(home, 'Zoë/held'), write(home.path('free'))];
      const mac = { ...home.env, platform: 'darwin' as const };
      assert.deepEqual([...(await flockHolders({ env: mac }, [file, free]))], [[file, pid]]);
      const running = await idleProcess(home, { cwd: home.path('Zoë') });
      assert.equal(await processTable(mac).cwdOf(running.pid), home.path('Zoë'));
      // It would not show what the owner of these files has open.
      const stranger = { ...mac, uid: process.getuid!() + 1 };
      assert.deepEqual([...(await flockHolders({ env: stranger }, [free]))], [[free, 'unknown']]);
    });

    for (const [how, script] of Object.entries({
      'fails in silence': 'exit 1',
      complains: `echo p${process.pid}; echo 'lsof: no memory' >&2; exit 1`,
      'is cut off': `printf 'p${process.pid}\\np1'`,
      'has a line that does not parse': `echo p${process.pid}; echo '??'`,
    })) {
      it(`that ${how} frees no lock and names no folder`, async () => {
        const home = newHome();
        const [file, variables] = [write(home.path('lock')), standIn(home, 'lsof', script)];
        const holders = await flockHolders(
          { env: home.envWith({ platform: 'darwin' }) },
          [file],
          variables,
        );
        assert.deepEqual([...holders], [[file, 'unknown']]);
        assert.equal(await posixProcesses(variables).cwdOf(process.pid), undefined);
      });
    }
  });

  it('that comes too late is a failure, however the program takes its signal', async () => {
    const home = newHome();
    const variables = standIn(home, 'slow', "trap 'exit 0' TERM; echo half; sleep 2 & wait");
    await assert.rejects(run('slow', [], { variables, timeoutMs: 300 }), /no answer/);
  });

  it('never takes the lock from a holder that cannot be checked', async () => {
    const home = newHome();
    const refuse = () => Promise.reject(new Error('refused'));
    const lockWith = (changes: Partial<ProcessTable>) =>
      new ProcessLock(
        home.path('locks'),
        home.envWith({ processes: { ...home.env.processes, ...changes } }),
      );
    for (const changes of [{ namespace: refuse }, { find: refuse }]) {
      await lockWith({}).hold({ waitMs: 0 }, () =>
        assert.rejects(
          lockWith(changes).hold({ waitMs: 0 }, async () => undefined),
          LockBusy,
        ),
      );
      assert.equal(await lockWith(changes).hold({ waitMs: 0 }, async () => 'held'), 'held');
    }
  });

  it("still ties a process to a project that was removed or is out of sight, and to no other's", async () => {
    const home = newHome();
    const store = new PiStore(home);
    for (const name of ['removed', 'linked', 'other'])
      store.session(name, { cwd: home.path(name) });
    for (const file of fs.readdirSync(store.folder, { recursive: true }))
      fs.utimesSync(store.path(String(file)), 0, 0);
    fs.mkdirSync(home.path('removed'));
    await idleProcess(home, { argv0: 'pi', cwd: home.path('removed') });
    fs.rmdirSync(home.path('removed'));
    symlink(home.path('unmounted'), home.path('linked'));
    const { sessions } = await home.registry().list();
    assert.deepEqual(Object.fromEntries(sessions.map((each) => [each.title, each.activity])), {
      removed: 'unknown',
      linked: 'unknown',
      other: 'closed',
    });
  });
});
