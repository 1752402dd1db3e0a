import assert from 'node:assert/strict';
import fs from 'node:fs';
import { byId, verdicts, YES } from '../../support/answers';
import { symlink } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { forEveryAgent } from '../../support/subjects';

async function storeOf(home: TestHome, agent: string) {
  const { agents } = await home.registry().doctor();
  return agents.find((each) => each.agent === agent)!.stores[0].path;
}

forEveryAgent('what cannot be seen', ({ build }, agent) => {
  const OUT_OF_SIGHT = {
    'is a link to a disk that is not there': (home: TestHome, folder: string) =>
      symlink(home.path('unmounted'), folder, 'junction'),
    'cannot be opened': (_: TestHome, folder: string) => symlink(folder, folder),
  };
  for (const [how, hide] of Object.entries(OUT_OF_SIGHT)) {
    it(`is reported, and has no leftovers, when the store ${how}`, async () => {
      const home = newHome();
      build(home);
      const store = await storeOf(home, agent);
      fs.renameSync(store, newHome().path('elsewhere'));
      hide(home, store);
      const { sessions, warnings } = await home.registry().list();
      assert.deepEqual(sessions, []);
      assert.ok(
        warnings.some((warning) => warning.includes(store)),
        JSON.stringify(warnings),
      );
      const { groups } = await home.registry().suggest();
      assert.deepEqual(
        groups.flatMap((group) => group.sessions),
        [],
      );
    });
  }

  it('asks the process table that it is handed, and at most once for a listing', async () => {
    const home = newHome();
    const { id } = build(home);
    let readings = 0;
    const all = () => (readings++, home.env.processes.all());
    const env = home.envWith({ processes: { ...home.env.processes, all } });
    assert.ok((await home.registry({ env }).list()).total > 1);
    assert.ok(readings <= 1, `${readings} readings`);
    assert.deepEqual(verdicts(await home.registry({ env }).delete({ select: byId(id) }, YES)), [
      'deleted',
    ]);
  });
});
