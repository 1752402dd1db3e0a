import assert from 'node:assert/strict';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { ChildProcess } from 'node:child_process';
import { DatabaseSync } from 'node:sqlite';
import { siftText } from '../../../src/system/sift';
import { wordsIn } from '../../../src/system/words';
import { claudeHome } from '../../support/claude';
import { write } from '../../support/files';
import type { TestHome } from '../../support/home';
import { githubToken } from '../../support/keys';
import { needs } from '../../support/needs';
import { eventually } from '../../support/wait';

/** Holds a write lock in this process, as another extension would. Returns a test of that lock. */
function lockDatabase(home: TestHome, file: string, journal = 'DELETE') {
  const database = new DatabaseSync(write(file));
  home.onDispose(() => database.close());
  database.exec(`PRAGMA journal_mode = ${journal}; CREATE TABLE notes (text)`);
  database.exec(`INSERT INTO notes VALUES (' ${githubToken()} '); PRAGMA wal_checkpoint`);
  database.exec('BEGIN IMMEDIATE');
  const script = `new (require('node:sqlite').DatabaseSync)(process.argv[1]).exec('BEGIN IMMEDIATE')`;
  return async () =>
    assert.match((await home.run(process.execPath, ['-e', script, file])).stderr, /is locked/);
}

/** Calls `act` with each process that starts to read files for us. */
function onReader(home: TestHome, act: (child: ChildProcess) => void) {
  const listener = (message: unknown) => {
    const child = (message as { process: ChildProcess }).process;
    child.once('spawn', () => child.spawnfile === process.execPath && act(child));
  };
  subscribe('child_process', listener);
  home.onDispose(() => unsubscribe('child_process', listener));
}

describe("secrets: another extension's database", () => {
  for (const journal of ['DELETE', 'WAL']) {
    it(`keeps its lock through a scan and a trace, whatever its name (${journal})`, async () => {
      const { home, store, registry } = claudeHome();
      const file = store.path('file-history', store.session().id, 'notes');
      const assertLocked = lockDatabase(home, file, journal);
      const { traces, warnings } = await registry.traceSecrets([githubToken()]);
      assert.deepEqual([traces.some(({ path }) => path === file), warnings], [true, []]);
      await assertLocked();
      assert.equal((await registry.findSecrets()).findings.length, 1);
      await assertLocked();
    });
  }

  it('keeps its lock when a purge or a search looks into it', async () => {
    const { home } = claudeHome();
    const file = home.path('data.db');
    const assertLocked = lockDatabase(home, file);
    assert.deepEqual([...(await wordsIn(file, ['notes', 'absent']))], ['notes']);
    await assertLocked();
    let text = '';
    for await (const stretch of siftText(file)) text += stretch;
    assert.ok(text.includes(githubToken()));
    await assertLocked();
  });
});

describe('secrets: the process that reads files', () => {
  function setUp() {
    const made = claudeHome();
    // A transcript is read directly, and any other file through that process.
    write(made.store.path('file-history', made.store.session().id, 'a@v1'), 'a backup');
    const padding = 'a line\n'.repeat(150_000);
    return { ...made, file: write(made.store.path('notes.txt'), padding + githubToken()) };
  }

  it('reads a long file to its end, is told no secret, and ends with the trace', async () => {
    const { home, registry, file } = setUp();
    const children: ChildProcess[] = [];
    onReader(home, (child) => children.push(child));
    const { traces } = await registry.traceSecrets([githubToken()]);
    assert.deepEqual([traces.map(({ path }) => path), children.length], [[file], 1]);
    assert.ok(!children[0].spawnargs.join().includes(githubToken()));
    await eventually(() => assert.equal(children[0].signalCode, 'SIGKILL'));
  });

  it('is a warning when it dies', async () => {
    const { home, registry } = setUp();
    onReader(home, (child) => child.kill('SIGKILL'));
    const { warnings } = await registry.traceSecrets([githubToken()]);
    assert.match(warnings.join(), /not searched in full: the process that reads files failed/);
    const scan = await registry.findSecrets();
    assert.equal(scan.scanned, 0);
    assert.match(scan.warnings.join(), /was not scanned: the process that reads files failed/);
  });

  it('is ended by a cancellation, even while it hangs', async () => {
    needs('POSIX locks');
    const { home, registry } = setUp();
    const controller = new AbortController();
    let reader: ChildProcess | undefined;
    onReader(home, (child) => {
      (reader = child).kill('SIGSTOP');
      setImmediate(() => controller.abort());
    });
    const result = await registry.traceSecrets([githubToken()], { signal: controller.signal });
    assert.deepEqual([result.cancelled, result.warnings], [true, []]);
    await eventually(() => assert.equal(reader?.signalCode, 'SIGKILL'));
  });
});
