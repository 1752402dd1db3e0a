import assert from 'node:assert/strict';
import { byId, verdicts, YES } from '../support/answers';
import { claudeHome } from '../support/claude';
import { offeredAs } from '../support/verdicts';

/** No test machine has this drive. */
const AWAY = 'Q:\\';

describe('what Windows cannot see', () => {
  for (const [where, cwd] of Object.entries({
    'on a drive that is away': `${AWAY}work\\shop`,
    'in WSL, or on another system': '/home/ann/shop',
  })) {
    it(`is not gone: a project ${where}`, async () => {
      const { store, registry } = claudeHome();
      const [unseen, gone] = [store.session({ cwd }), store.session()];
      assert.deepEqual(await offeredAs(registry, unseen.id), []);
      assert.equal((await offeredAs(registry, gone.id)).length, 1);
    });
  }

  it('is reported: a store on a drive that is away', async () => {
    const { home, registry } = claudeHome();
    home.configure({ extraRoots: { 'claude-code': [`${AWAY}claude`] } });
    assert.match((await registry.list()).warnings.join(), /Q:\\/);
  });

  it('takes no session: a trash on a drive that is away', async () => {
    const { home, store, registry } = claudeHome();
    const select = byId(store.session().id);
    home.configure({ trash: `${AWAY}trash` });
    const before = home.snapshot();
    assert.deepEqual(verdicts(await registry.delete({ select }, YES)), ['session/delete-failed']);
    assert.deepEqual(home.snapshot(), before);
  });
});
