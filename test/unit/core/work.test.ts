import assert from 'node:assert/strict';
import fs from 'node:fs';
import { mock } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { byId, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { append } from '../../support/files';
import { eventually } from '../../support/wait';

/** The paths that a function of `fs` is called with from now on. */
function pathsGivenTo(owner: object, name: string, argument = 0) {
  const { mock: spy } = mock.method(owner as Record<string, () => unknown>, name);
  return () => spy.calls.map((call) => String((call.arguments as unknown[])[argument]));
}

const transcripts = (paths: string[]) => paths.filter((file) => /[0-9a-f]{12}\.jsonl$/.test(file));

describe('the work that is done', () => {
  afterEach(() => mock.restoreAll());

  it('is none while nothing changes, and one read for one changed transcript', async () => {
    let changes = 0;
    const { store, registry } = claudeHome({ onChange: () => changes++ });
    const [changed] = [store.session(), store.session(), store.session()];
    await registry.list({ watch: true });
    const [opened, looked] = [pathsGivenTo(fs, 'openSync'), pathsGivenTo(fs, 'lstatSync')];
    // Longer than the period at which processes are polled.
    await sleep(3500);
    assert.deepEqual(transcripts([...opened(), ...looked()]), []);
    changes = 0;
    append(changed.transcript, [{ type: 'ai-title', aiTitle: 'New' }]);
    await eventually(() => assert.ok(changes > 0));
    await registry.list({ watch: true });
    assert.deepEqual(transcripts(opened()), [changed.transcript]);
  });

  it('is one rewrite of a shared file for a batch, each way', async () => {
    const { store, registry } = claudeHome();
    const ids = Array.from({ length: 20 }, () => store.session().id);
    const replaced = pathsGivenTo(fs.promises, 'rename', 1);
    await registry.delete({ select: {} }, YES);
    await registry.restore(byId(...ids));
    assert.deepEqual(replaced().filter((file) => file === store.history).length, 2);
  });

  it("is one look at each of the other agents' places for a delete", async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.session();
    const resolved = pathsGivenTo(fs.promises, 'realpath');
    await registry.delete({ select: byId(id) });
    const ofEditors = resolved().filter((place) => place.includes(home.path('.vscode-server')));
    assert.ok(ofEditors.length > 0);
    assert.deepEqual(ofEditors, [...new Set(ofEditors)]);
  });

  it("is only the open project's for the sidebar's first rows", async () => {
    const { home, store, registry } = claudeHome();
    const here = store.session();
    store.session({ cwd: home.path('elsewhere') });
    assert.deepEqual(
      (await registry.listProjects([here.cwd])).map(({ sessionId }) => sessionId),
      [here.id],
    );
  });
});
