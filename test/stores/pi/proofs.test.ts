import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { PiStore } from '../../fixtures/pi';
import { byId, YES } from '../../support/answers';
import { append, assertAllExist, read, write } from '../../support/files';
import { newHome } from '../../support/home';
import { idleProcess } from '../../support/running';
import { isNoLongerOffered, moveBehindLink, namedByDelete, unmount } from '../../support/verdicts';

const movedTo = (folder: string) => ({
  content: '',
  sections: { cwd: `<cwd>\n${folder}\n</cwd>` },
});

describe('Pi: verdicts', () => {
  isNoLongerOffered('empty', (home) => new PiStore(home).blank(), {
    'its format is newer': ({ file }) =>
      write(file, read(file).replace('"version":3', '"version":4')),
  });

  isNoLongerOffered(
    'project-gone',
    (home) => new PiStore(home).session('Hello', { cwd: home.path('moved-away') }),
    {
      'it went on in a folder that exists': (session) =>
        session.message('system', movedTo(path.dirname(session.file))).prompt('Again'),
    },
  );

  it('is unknown while Pi runs in the folder that it went on in', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const { file } = store
      .session('Hello', { cwd: home.path('gone') })
      .message('system', movedTo(store.cwd));
    fs.utimesSync(file, 0, 0);
    await idleProcess(home, { argv0: 'pi', cwd: store.cwd });
    assert.equal((await home.registry().list()).sessions[0].activity, 'unknown');
  });
});

describe("Pi: a source's temp files", () => {
  const HIDDEN: Record<string, (fork: string, store: PiStore) => unknown> = {
    'its file is a link': (fork) => moveBehindLink(fork),
    'its project is behind a link': (fork) => moveBehindLink(path.dirname(fork)),
    'its project is on a missing disk': (fork) => unmount(path.dirname(fork)),
    'the settings that name its folder are damaged': (fork, store) => {
      fs.renameSync(path.dirname(fork), path.join(store.cwd, 'sessions'));
      write(store.path('settings.json'), '{"sessionDir\0');
    },
  };
  for (const [when, hide] of Object.entries(HIDDEN)) {
    it(`stay for a fork when ${when}`, async () => {
      const home = newHome();
      const [store, registry] = [new PiStore(home), home.registry()];
      const source = store.fullSession('Canary');
      const { file } = store.begin({ cwd: home.path('other'), parentSession: source.file });
      append(file, source.records);
      hide(file, store);
      await namedByDelete(registry, source.id);
      await registry.purge({ select: byId(source.id) }, YES);
      assertAllExist(source.tempFiles);
    });
  }

  it('are named by the purge, if the delete had another temp folder', async () => {
    const home = newHome();
    const { id } = new PiStore(home).fullSession('CANARY-gone');
    await namedByDelete(home.registry({ env: home.envWith({ tmpdir: newHome().root }) }), id);
    const [{ remaining = [] }] = (await home.registry().purge({ select: byId(id) }, YES)).outcomes;
    const left = home.traces('CANARY-gone');
    assert.equal(left.length, 2);
    assert.deepEqual(remaining.map(({ path }) => path).sort(), left.sort());
  });
});
