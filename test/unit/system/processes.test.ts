import assert from 'node:assert/strict';
import fs from 'node:fs';
import { mock } from 'node:test';
import { ancestorPids, processTable, terminate } from '../../../src/system/processes';
import { ProcessSnapshot } from '../../../src/system/processes/snapshot';
import { read } from '../../support/files';
import { newHome } from '../../support/home';
import { needs } from '../../support/needs';
import { idleProcess } from '../../support/running';
import { eventually } from '../../support/wait';

describe('processes', () => {
  // Linux has `ps` and `lsof` too, so macOS's way of asking runs there for real.
  for (const platform of process.platform === 'linux'
    ? (['linux', 'darwin'] as const)
    : [process.platform]) {
    it(`finds and ends a process in the way of ${platform}, but never under a wrong start time`, async () => {
      const home = newHome();
      const table = processTable({ ...home.env, platform });
      const { pid, isRunning } = await idleProcess(home);
      const found = (await table.find(pid))!;
      assert.equal(found.parentPid, process.pid);
      assert.ok(Math.abs(found.startedAt - Date.now()) < 600_000);
      assert.equal(await table.cwdOf(pid), platform === 'win32' ? undefined : home.root);
      assert.equal((await ancestorPids(table))[0], process.ppid);
      await terminate(table, { pid, start: '1' });
      assert.deepEqual((await table.find(pid))?.start, found.start);
      await terminate(table, found);
      await eventually(() => assert.ok(!isRunning()));
      assert.equal(await table.find(pid), undefined);
    });
  }

  for (const ends of [true, false]) {
    it(`${ends ? 'leaves out a program that has just ended' : 'keeps a running program'}, whose folder cannot be read`, async () => {
      needs('/proc');
      const home = newHome();
      const { child, pid } = await idleProcess(home, { argv0: 'short-lived' });
      const original = fs.readlinkSync;
      const { mock: readlink } = mock.method(fs, 'readlinkSync', (link: string) => {
        if (link !== `/proc/${pid}/cwd`) return original(link);
        if (ends) child.kill('SIGKILL');
        while (ends && read(`/proc/${pid}/cmdline`) !== '');
        throw new Error('Permission denied');
      });
      home.onDispose(() => readlink.restore());
      const found = await new ProcessSnapshot(home.env.processes, 'linux').programs(
        /^short-lived /,
      );
      assert.deepEqual(
        found.map((program) => [program.pid, program.cwd]),
        ends ? [] : [[pid, undefined]],
      );
    });
  }
});
