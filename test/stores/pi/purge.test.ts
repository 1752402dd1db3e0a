import assert from 'node:assert/strict';
import fs from 'node:fs';
import { PiStore } from '../../fixtures/pi';
import { byId, verdicts, YES } from '../../support/answers';
import { assertAllExist, jsonl, read, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';

async function purge(home: TestHome, id: string) {
  const [outcome] = (await home.registry().delete({ select: byId(id), purge: true }, YES)).outcomes;
  assert.equal(outcome.outcome, 'purged');
  return (outcome.remaining ?? []).map(({ path }) => path);
}

describe('Pi: what goes with a session', () => {
  it('takes the temp files that commands and tools have made for it', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const { id } = store
      .session()
      .message('bashExecution', {
        command: 'make',
        fullOutputPath: store.tempFile('bash', 'CANARY'),
      })
      .tool('fetch', `[Binary resource saved to ${store.tempFile('mcp', 'CANARY', '.pdf')}]`);
    assert.equal(home.traces('CANARY').length, 2);
    assert.deepEqual([await purge(home, id), home.traces('CANARY')], [[], []]);
  });

  it('leaves a file that it has only mentioned, or that is not of a name that Pi gives', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const { tempFiles } = store.fullSession('Another');
    const orphan = store.tempFile('bash', 'Of no session that is listed');
    const notes = write(home.path('tmp', 'pi-notes.log'), 'Mine');
    const { id } = store
      .session(`What is in ${orphan}?`)
      .tool('ls /tmp', [...tempFiles, orphan].join('\n'), { fullOutputPath: notes });
    await purge(home, id);
    assertAllExist([...tempFiles, orphan, notes]);
  });

  it('keeps the temp files for a fork, names the fork, and removes them with it', async () => {
    const home = newHome();
    const store = new PiStore(home);
    const source = store.fullSession('CANARY');
    const fork = store.fork(source).prompt('Go on');
    assert.ok((await purge(home, source.id)).includes(fork.file));
    assertAllExist(source.tempFiles);
    assert.deepEqual([await purge(home, fork.id), home.traces('CANARY')], [[], []]);
  });

  it('names its output in a temp folder that is not ours', async () => {
    const home = newHome();
    const fullOutputPath = write(home.path('other-tmp', 'pi-bash-0123456789abcdef.log'), 'Long');
    const { id } = new PiStore(home).session().tool('make', 'Short', { fullOutputPath });
    assert.deepEqual(await purge(home, id), [fullOutputPath]);
    assertAllExist([fullOutputPath]);
  });

  it("removes the debug log only if it is this session's, and names a crash log", async () => {
    const home = newHome();
    const store = new PiStore(home);
    const [other, session] = [store.session('w'), store.session('CANARY')];
    const messages = session.records.flatMap((record) =>
      'message' in record ? [record.message as object] : [],
    );
    const debugLog = write(store.path('pi-debug.log'), jsonl(messages));
    const crashLog = write(store.path('pi-tui-crash.log'), '[3] (w=12) CANARY');
    assert.deepEqual(await purge(home, other.id), []);
    assertAllExist([debugLog]);
    assert.deepEqual(await purge(home, session.id), [crashLog]);
    assert.deepEqual(home.traces('CANARY'), [crashLog]);
  });

  it('overwrites no file that Pi has made anew, and keeps both halves', async () => {
    const home = newHome();
    const session = new PiStore(home).session('CANARY');
    const registry = home.registry();
    const [{ deletionId }] = (await registry.delete({ select: byId(session.id) })).outcomes;
    const stub = read(session.prompt('Said afterwards').file);
    assert.ok('advice' in (await registry.resumption({ id: session.id })));
    assert.deepEqual(verdicts(await registry.restore(byId(deletionId!))), [
      'session/restore-conflict',
    ]);
    assert.equal(read(session.file), stub);
    fs.rmSync(session.file);
    assert.deepEqual(verdicts(await registry.restore(byId(deletionId!))), ['restored']);
    assert.match(read(session.file), /CANARY/);
  });
});
