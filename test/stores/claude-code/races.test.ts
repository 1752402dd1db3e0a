import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { PROJECT } from '../../../scripts/tools/shell';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { assertAllExist, read, write } from '../../support/files';
import { needs } from '../../support/needs';

// As Claude Code does it: under its lock, and here slowly, so that a rewrite without the lock loses lines.
const APPENDER = `
  const fs = require('node:fs');
  const [history, stop] = process.argv.slice(1);
  const pause = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  let count = 0;
  while (!fs.existsSync(stop)) {
    try { fs.mkdirSync(history + '.lock'); } catch { pause(1); continue; }
    const file = fs.openSync(history, 'a');
    pause(30);
    fs.writeSync(file, JSON.stringify({ display: 'typed ' + count++, timestamp: Date.now() }) + '\\n');
    fs.closeSync(file);
    fs.rmdirSync(history + '.lock');
    pause(30);
  }
  console.log(count);`;

describe('races', () => {
  it('several processes change the same and different sessions while the agent appends, and no line is lost or doubled', async () => {
    const { home, store, live, trashed } = claudeHome();
    const [contested, doomed, ...own] = Array.from({ length: 5 }, (_, n) =>
      store.fullSession(`CANARY-${n}`),
    );
    const linesOf = () => read(store.history).trimEnd().split('\n');
    const kept = linesOf().filter((line) => !line.includes(doomed.id));
    const appender = home.run(process.execPath, ['-e', APPENDER, store.history, home.path('stop')]);
    const codes = await Promise.all(
      own.map(async ({ id }) => {
        const seen: string[] = [];
        for (const args of [
          ['delete', id, contested.id, doomed.id],
          ['restore', id, contested.id],
          ['purge', doomed.id],
          ['delete', id, contested.id],
          ['restore', contested.id, id],
        ]) {
          seen.push(...verdicts(await home.json(...args, '--yes')));
        }
        return seen;
      }),
    );
    write(home.path('stop'));
    const typed = Array.from({ length: Number((await appender).stdout) }, (_, n) => `typed ${n}`);

    assert.equal(codes.flat().filter((code) => code === 'purged').length, 1);
    assert.deepEqual(
      codes.flat().filter((code) => /failed|conflict|busy|ambiguous/.test(code)),
      [],
    );
    assert.deepEqual([(await live()).length, await trashed()], [4, []]);
    assert.deepEqual(
      linesOf()
        .filter((line) => line.includes('sessionId'))
        .sort(),
      kept.sort(),
    );
    assert.deepEqual(
      linesOf()
        .filter((line) => !line.includes('sessionId'))
        .map((line) => JSON.parse(line).display),
      typed,
    );
    assertAllExist([contested, ...own].flatMap(({ files }) => files));
  }).timeout(300_000);

  it('a purge succeeds, and leaves no title, while other windows list and fill the cache', async () => {
    const { home, store, registry } = claudeHome();
    const ids = Array.from({ length: 12 }, (_, n) => store.session({ title: `CANARY-${n}` }).id);
    let purging = true;
    const listers = [1, 2, 3].map(async () => {
      while (purging) await home.registry().list({ state: 'all' });
    });
    try {
      for (const id of ids) {
        const result = await registry.delete({ select: byId(id), purge: true }, YES);
        assert.deepEqual(verdicts(result), ['purged'], result.outcomes[0].reason);
      }
    } finally {
      purging = false;
      await Promise.all(listers);
    }
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('a suspended holder keeps the lock however old it is, and a dead one loses it at once', async () => {
    needs('signals that a process can catch');
    const { home, store, registry } = claudeHome({ limits: { lockWaitMs: 300 } });
    const select = byId(store.session().id);
    const locks = home.path('.session-registry', 'locks');
    const script = `const { environmentOf, thisMachine } = require('./src/machine');
      new (require('./src/system/process-lock').ProcessLock)(${JSON.stringify(locks)}, environmentOf(thisMachine()))
      .hold({ waitMs: 0 }, () => new Promise(() => console.log('held')))`;
    const holder = home.spawn(process.execPath, ['--require', 'tsx/cjs', '-e', script], {
      cwd: PROJECT,
    });
    await once(holder.stdout!, 'data');
    holder.kill('SIGSTOP');
    fs.utimesSync(path.join(locks, fs.readdirSync(locks)[0]), 0, 0);
    assert.deepEqual(verdicts(await registry.delete({ select })), ['registry/busy']);
    holder.kill('SIGKILL');
    await once(holder, 'exit');
    assert.deepEqual(verdicts(await registry.delete({ select })), ['deleted']);
  });
});
