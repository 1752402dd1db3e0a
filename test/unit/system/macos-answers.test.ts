// Answers in the shapes that macOS's manual pages give, written for these tests. No Mac gave them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { machineId } from '../../../src/system/machine-id';
import { flockHolders } from '../../../src/system/processes/flocks';
import { posixProcesses } from '../../../src/system/processes/posix';
import { write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { standIn } from '../../support/programs';
import { idleProcess } from '../../support/running';

const answers = (home: TestHome, program: string, ...lines: string[]) =>
  standIn(home, program, `cat "${write(home.path(`${program}.txt`), `${lines.join('\n')}\n`)}"`);

const ownRow = `${process.pid}     1 R+   Sat Jan  3 09:00:00 2026     node`;

describe("macOS's ps", () => {
  const ROWS: [shape: string, row: string, commandLine?: string, name?: string][] = [
    [
      'a padded date and flags after the state',
      'S<s+ Sat Jan  3 04:05:06 2026     claude --resume',
      'claude --resume',
      'claude',
    ],
    [
      'a path with spaces',
      'U    Sat Jan  3 04:05:06 2026     /Applications/Visual Studio Code.app/Contents/MacOS/Electron',
      '/Applications/Visual Studio Code.app/Contents/MacOS/Electron',
    ],
    ['a title padded with spaces', 'S+   Sat Jan  3 04:05:06 2026     pi          ', 'pi', 'pi'],
    [
      'arguments that it may not read',
      '?E   Sat Jan  3 04:05:06 2026     (codex)',
      'codex',
      'codex',
    ],
    [
      'escaped bytes',
      'S    Sat Jan  3 04:05:06 2026     node /Users/ann/BM-CM-<ro/M-hM^CM-=/pi',
      'node /Users/ann/Büro/能/pi',
    ],
    [
      'text that only looks escaped',
      'S    Sat Jan  3 04:05:06 2026     node /LLM-tools/pi',
      'node /LLM-tools/pi',
    ],
    ['a zombie', 'Z    Sat Jan  3 04:05:06 2026     <defunct>'],
    ['a zombie with no date', 'Z+   -                            (node)'],
  ];
  for (const [shape, row, commandLine, name] of ROWS) {
    it(`is understood with ${shape}`, async () => {
      const home = newHome();
      const { pid } = await idleProcess(home);
      const kernel = '    0     0 Rs   Thu Jan  1 00:00:00 2026     kernel_task';
      const table = posixProcesses(answers(home, 'ps', kernel, ownRow, `  ${pid}   501 ${row}`));
      const found = (await table.all()).find((each) => each.pid === pid);
      assert.equal(found?.commandLine, commandLine);
      assert.deepEqual(await table.find(pid), found);
      if (name) assert.equal(found?.name, name);
      if (found)
        assert.deepEqual([found.parentPid, found.startedAt], [501, Date.UTC(2026, 0, 3, 4, 5, 6)]);
    });
  }
});

describe("macOS's lsof", () => {
  const FOLDERS: [printed: string, folder: string | undefined][] = [
    ['/private/var/folders/zz/T/my shop', '/private/var/folders/zz/T/my shop'],
    ['/Users/ann/B\\xc3\\xbcro', '/Users/ann/Büro'],
    ['/Users/ann/Bu\\xcc\\x88ro', '/Users/ann/Bu\u0308ro'],
    ['/Users/ann/two\\nlines', undefined],
    ['cwd|rtd info error: Operation not permitted', undefined],
  ];
  for (const [printed, folder] of FOLDERS) {
    it(`gives ${folder ? 'the' : 'no'} working folder for ${printed}`, async () => {
      const variables = answers(newHome(), 'lsof', 'p4242', 'fcwd', `n${printed}`);
      assert.equal(await posixProcesses(variables).cwdOf(4242), folder);
    });
  }

  it('names the program before its libraries', async () => {
    const files = ['/Users/ann/.local/bin/claude', '/usr/lib/dyld'].flatMap((file) => [
      'ftxt',
      `n${file}`,
    ]);
    const table = posixProcesses(answers(newHome(), 'lsof', 'p4242', ...files));
    assert.equal(await table.executableOf(4242), '/Users/ann/.local/bin/claude');
  });

  it('shows who has a lock open, among files that have no inode or a huge one', async () => {
    const home = newHome();
    const [held, free] = [write(home.path('held')), write(home.path('free'))];
    const { pid } = await idleProcess(home);
    const own = [`p${process.pid}`, 'fcwd', 'i2', 'ftxt', 'i1152921500312781012', 'f3', 'f4'];
    const variables = answers(home, 'lsof', ...own, `p${pid}`, 'f12', `i${fs.statSync(held).ino}`);
    const store = { env: home.envWith({ platform: 'darwin' }) };
    assert.deepEqual([...(await flockHolders(store, [held, free], variables))], [[held, pid]]);
  });
});

describe("macOS's ioreg", () => {
  it('tells one Mac from another, and nothing without a UUID', async () => {
    const home = newHome();
    const idOf = (...fields: string[]) =>
      machineId(
        home.envWith({ platform: 'darwin' }),
        answers(
          home,
          'ioreg',
          '+-o J314sAP  <class IOPlatformExpertDevice, id 0x100000215>',
          '    {',
          '      "IOPlatformSerialNumber" = "X0X0X0X0X0"',
          ...fields,
          '    }',
        ),
      );
    const uuid = (last: number) =>
      `      "IOPlatformUUID" = "0A0A0A0A-1111-5222-8333-00000000000${last}"`;
    const ids = [await idOf(uuid(1)), await idOf(uuid(1)), await idOf(uuid(2))];
    assert.deepEqual([ids[0] === ids[1], new Set(ids).size, await idOf()], [true, 2, undefined]);
  });
});
