import assert from 'node:assert/strict';
import fs from 'node:fs';
import { VSIX } from '../../../scripts/tools/shell';
import { ClaudeStore } from '../../fixtures/claude-code';
import { newHome } from '../../support/home';

describe('what is shipped', () => {
  it('is a .vsix of under 2 MB', () => assert.ok(fs.statSync(VSIX).size < 2e6));

  it('finds every hit in a store that is large enough for a second thread', async () => {
    const home = newHome();
    const store = new ClaudeStore(home.root);
    const sessions = Array.from({ length: 200 }, (_, index) =>
      store.session({ prompt: index % 7 === 0 ? 'The Needle' : 'Hay', padding: 600_000 }),
    );
    const { sessions: hits } = await home.json('search', 'needle');
    assert.deepEqual(
      hits.map(({ sessionId }: { sessionId: string }) => sessionId).reverse(),
      sessions.filter((_, index) => index % 7 === 0).map(({ id }) => id),
    );
  });
});
