import assert from 'node:assert/strict';
import fs from 'node:fs';
import type { Environment } from '../../../src/system/environment';
import { ContinueStore } from '../../fixtures/continue';
import { write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { idleProcess } from '../../support/running';

const activities = async (home: TestHome, changes: Partial<Environment> = {}) =>
  (await home.registry({ env: home.envWith(changes) }).list()).sessions.map(
    (each) => each.activity,
  );

/** As if this were the one other program on the machine, started just now in `cwd`. */
function beside(home: TestHome, commandLine: string, cwd: string | undefined) {
  const other = {
    pid: process.ppid,
    parentPid: 4,
    start: '1',
    startedAt: Date.now(),
    name: 'x',
    commandLine,
  };
  const all = async () => [{ ...other, pid: process.pid, commandLine: 'node' }, other];
  return activities(home, { processes: { ...home.env.processes, all, cwdOf: async () => cwd } });
}

describe('Continue: in use', () => {
  it('may be open in a cn that runs in its project, or that began before it was written', async () => {
    const home = newHome();
    const store = new ContinueStore(home);
    const { file } = store.session();
    assert.deepEqual(await beside(home, 'node /usr/bin/cn', store.cwd), ['unknown']);
    assert.deepEqual(await beside(home, 'node /usr/bin/cn', home.root), ['closed']);
    fs.utimesSync(file, new Date(), new Date(Date.now() + 60_000));
    assert.deepEqual(await beside(home, 'node /usr/bin/cn', home.root), ['unknown']);
  });

  it("may be open in any project's cn that loads a stored session, also as Windows shows it", async () => {
    const home = newHome();
    new ContinueStore(home).session();
    for (const args of ['--resume', '--auto --resume -p hi', 'ls', 'serve --id 1'])
      assert.deepEqual(
        await beside(home, `node /usr/bin/cn ${args}`, home.root),
        ['unknown'],
        args,
      );
    const onWindows = String.raw`"C:\Program Files\nodejs\node.exe"  "C:\Users\Ann Lee\AppData\Roaming\npm\\node_modules\@continuedev\cli\dist\cn.js"`;
    assert.deepEqual(await beside(home, onWindows, undefined), ['unknown']);
    assert.deepEqual(await beside(home, 'vim cn --resume', home.root), ['closed']);
  });

  const EDITORS: Record<string, (home: TestHome) => Promise<string[]>> = {
    'the window that we run in': (home) =>
      activities(home, { editor: { userFolder: home.path('data', 'User') } }),
    "a window of any of VS Code's forks": (home) =>
      beside(home, '/opt/Fork/fork --type=renderer --vscode-window-config=vscode:1', home.root),
    "a server's extension host": (home) =>
      beside(home, 'node /srv/out/bootstrap-fork --type=extensionHost', home.root),
    'the JetBrains plugin': (home) =>
      beside(home, '/home/ann/plugins/core/linux-x64/continue-binary', home.root),
    async 'an editor that holds its lock'(home) {
      const { pid } = await idleProcess(home);
      home.variables.VSCODE_APPDATA = home.path('data');
      write(home.path('data', 'Code', 'code.lock'), String(pid));
      return activities(home);
    },
  };
  for (const [editor, look] of Object.entries(EDITORS)) {
    it(`may be open in ${editor}, once an extension has used the store`, async () => {
      const home = newHome();
      const store = new ContinueStore(home);
      store.session();
      fs.mkdirSync(store.path('dev_data'));
      assert.deepEqual(await activities(home), ['closed']);
      assert.deepEqual(await look(home), ['unknown']);
      fs.rmdirSync(store.path('dev_data'));
      assert.deepEqual(await look(home), ['closed']);
    });
  }
});
