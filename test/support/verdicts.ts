// For testing that a verdict of gone, empty or taken rests on evidence.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import type { Registry } from '../../src/core/registry';
import { byId, verdicts, YES } from './answers';
import { symlink } from './files';
import { newHome, type TestHome } from './home';

/** The groups in which Clean Up offers a session, apart from those that go by age and size. */
export async function offeredAs(registry: Registry, id: string) {
  const { groups } = await registry.suggest();
  return groups
    .filter(({ sessions }) => sessions.some(({ sessionId }) => sessionId === id))
    .map((group) => group.id)
    .filter((group) => group !== 'old' && group !== 'largest');
}

/** Moves a file or folder out of the home, and leaves a link to it. Returns where it is now. */
export function moveBehindLink(place: string) {
  const target = newHome().path('elsewhere');
  fs.renameSync(place, target);
  symlink(target, place, fs.statSync(target).isDirectory() ? 'junction' : 'file');
  return target;
}

/** Makes it a link to a disk that is not there. Returns the undo. */
export function unmount(place: string) {
  const target = moveBehindLink(place);
  fs.renameSync(target, `${target}.away`);
  return () => {
    fs.unlinkSync(place);
    fs.renameSync(`${target}.away`, place);
  };
}

/** Deletes a session, and gives the paths that the outcome names. */
export async function namedByDelete(registry: Registry, id: string) {
  const result = await registry.delete({ select: byId(id) }, YES);
  assert.deepEqual(verdicts(result), ['deleted'], JSON.stringify(result.outcomes));
  return (result.outcomes[0].remaining ?? []).map(({ path }) => path);
}

/** A delete is refused, with the place as its cause, until that place's disk is back. */
export async function assertRefusedWithout(registry: Registry, id: string, place: string) {
  const mount = unmount(place);
  const [{ code, reason }] = (await registry.delete({ select: byId(id) }, YES)).outcomes;
  assert.deepEqual([code, reason?.includes(place)], ['session/delete-failed', true]);
  mount();
  assert.deepEqual(await namedByDelete(registry, id), []);
}

/** A test for each change, after which Clean Up must no longer offer what `build` made as `group`. */
export function isNoLongerOffered<Scene extends { id: string }>(
  group: string,
  build: (home: TestHome) => Scene,
  changes: Record<string, (scene: Scene) => unknown>,
) {
  for (const [when, change] of Object.entries(changes)) {
    it(`is not offered as "${group}" when ${when}`, async () => {
      const home = newHome();
      const scene = build(home);
      assert.deepEqual(await offeredAs(home.registry(), scene.id), [group]);
      await change(scene);
      assert.deepEqual(await offeredAs(home.registry(), scene.id), []);
    });
  }
}

/** `build` leaves, of a session that is gone, the conversation `said`, which holds `CANARY-gone`. */
export function hasItsPromptsKept(build: (home: TestHome) => { id: string; said: string[] }) {
  it('has what remains of its conversation offered apart, read, moved and purged', async () => {
    const home = newHome();
    const { id, said } = build(home);
    const registry = home.registry();
    const read = async () =>
      (await registry.read({ ref: { id } })).messages.map(({ role, text }) => `${role}: ${text}`);
    assert.deepEqual(await offeredAs(registry, id), ['prompts']);
    assert.deepEqual(await read(), said);
    const deleted = await registry.delete({ select: { group: byId(id) } }, YES);
    assert.deepEqual(verdicts(deleted), ['deleted']);
    assert.deepEqual(await read(), said);
    assert.deepEqual(verdicts(await registry.purge({ select: byId(id) }, YES)), ['purged']);
    assert.deepEqual(home.traces('CANARY-gone'), []);
  });
}
