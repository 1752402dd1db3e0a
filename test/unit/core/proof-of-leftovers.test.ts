import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ClaudeStore } from '../../fixtures/claude-code';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { filesBelow, read, symlink, write } from '../../support/files';
import type { TestHome } from '../../support/home';
import { canMount, mountVolume } from '../../support/volumes';

async function offered(home: TestHome) {
  const { groups } = await home.registry().suggest();
  const remains = groups.filter(({ id }) => id === 'leftovers' || id === 'prompts');
  return remains.flatMap(({ sessions }) => sessions.map(({ sessionId }) => sessionId));
}

/** A session of a second store that writes its history into the first one's. */
function sharingHistory(world: ReturnType<typeof claudeHome>, root: string) {
  const second = new ClaudeStore(world.home.root, root);
  world.store.session();
  fs.mkdirSync(root, { recursive: true });
  symlink(world.store.history, second.history);
  return second.session();
}

describe('an id that another store has', () => {
  it('is not left over when that store is a sibling', async () => {
    const world = claudeHome();
    const { id, transcript } = sharingHistory(world, world.home.path('.claude-work'));
    assert.deepEqual(await offered(world.home), []);
    fs.rmSync(transcript);
    assert.deepEqual(await offered(world.home), [id]);
  });

  it('is not left over when a variable has named that store before', async () => {
    const world = claudeHome();
    const { home } = world;
    const { id } = sharingHistory(world, home.path('work', 'profile'));
    assert.deepEqual(await offered(home), [id]);
    const variables = { ...home.variables, CLAUDE_CONFIG_DIR: home.path('work', 'profile') };
    await home.registry({ env: home.envWith({ variables }) }).list();
    assert.deepEqual(await offered(home), []);
  });

  if (canMount) {
    it('is not left over while the drive of that store is away', async () => {
      const world = claudeHome();
      const { home } = world;
      const volume = mountVolume(home, home.path('disk'));
      sharingHistory(world, home.path('disk', 'profile'));
      const variables = { ...home.variables, CLAUDE_CONFIG_DIR: home.path('disk', 'profile') };
      await home.registry({ env: home.envWith({ variables }) }).list();
      volume.moveTo(home.path('unplugged'));
      assert.deepEqual(await offered(home), []);
      const advice = /not mounted .* remove (.*)\)/.exec(
        (await home.registry().suggest()).warnings.join(),
      );
      fs.rmSync(advice![1]);
      assert.equal((await offered(home)).length, 1);
    });

    it('is not noted by root in the home of somebody else', async () => {
      const { home, store, registry } = claudeHome();
      store.session();
      fs.mkdirSync(home.path('.session-registry'), { recursive: true });
      fs.chownSync(home.path('.session-registry'), 1234, 1234);
      await registry.list();
      assert.equal(fs.existsSync(home.path('.session-registry', 'seen')), false);
    });
  }
});

describe('the prompts of a swept session', () => {
  it('are not preselected, and can be read and exported, in the store and in the trash', async () => {
    const { home, store, registry } = claudeHome();
    store.session();
    const { id, transcript } = store.session({ prompt: 'All that is left' });
    fs.rmSync(transcript);
    const group = (await registry.suggest()).groups.find(
      ({ sessions }) => sessions[0]?.sessionId === id,
    )!;
    assert.deepEqual([group.id, group.preselected], ['prompts', false]);
    const texts = async () =>
      (await registry.read({ ref: { id } })).messages.map(({ text }) => text);
    assert.deepEqual(await texts(), ['All that is left']);
    await registry.export({ refs: [{ id }], format: 'markdown', to: home.path('saved.md') });
    assert.match(read(home.path('saved.md')), /All that is left/);
    assert.deepEqual(verdicts(await registry.delete({ select: { group: byId(id) } }, YES)), [
      'deleted',
    ]);
    assert.deepEqual(await texts(), ['All that is left']);
  });

  it('are not offered while a tombstone, which may be theirs, cannot be read', async () => {
    const { home, store, registry } = claudeHome();
    const [session] = [store.session(), store.session()];
    await registry.delete({ select: byId(session.id) });
    store.typed(session, 'Written late');
    write(filesBelow(home.path('.session-registry', 'tombstones'))[0], '{');
    assert.deepEqual(await offered(home), []);
  });
});
