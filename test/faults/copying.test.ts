import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ClaudeStore } from '../fixtures/claude-code';
import { byId, verdicts } from '../support/answers';
import { append, read, write } from '../support/files';
import type { TestHome } from '../support/home';
import { MOVED_KINDS } from '../support/kinds';
import { NET_SCENES, passHolds, type NetScene } from '../support/net-faults';
import { protectAll, trashOf } from '../support/safety-net';
import { FAILURES, KILLS } from '../support/sweep';

for (const [kind, build] of Object.entries(MOVED_KINDS)) {
  if (kind === 'marker') continue;
  describe(`a safety copy of a part of the kind ${kind}`, () => {
    for (const [name, scene] of Object.entries(NET_SCENES)) passHolds(name, scene, build, FAILURES);
  });
}

describe('a safety copy that is brought up to date', () => {
  function build(home: TestHome) {
    const { id } = new ClaudeStore(home.root).session({ prompt: 'CANARY-first' });
    return { id, canary: 'CANARY-first', state: () => home.snapshot() };
  }
  const FAULTS = { ...FAILURES, ...KILLS };

  const grown: NetScene = async (home, { id }) => {
    await protectAll(home);
    const { location } = await home.registry().show({ id });
    const before = read(location);
    append(location, [{ type: 'user', message: { content: 'More' } }]);
    const after = read(location);
    return async () => {
      fs.rmSync(location);
      assert.deepEqual(await trashOf(home), [[id, 'vanished']]);
      assert.deepEqual(verdicts(await home.registry().restore(byId(id))), ['restored']);
      assert.ok([before, after].includes(read(location)));
    };
  };
  passHolds('holds the old state or the new', grown, build, FAULTS);

  const cut: NetScene = async (home, { id, canary }) => {
    await protectAll(home);
    const { location } = await home.registry().show({ id });
    const whole = read(location);
    write(location, whole.slice(0, whole.indexOf(canary)));
    return async () => {
      const registry = home.registry();
      await registry.maintain();
      await protectAll(home);
      assert.deepEqual(await trashOf(home), [[id, 'truncated']]);
      fs.rmSync(location);
      const [{ deletionId }] = (await registry.list({ state: 'tombstoned' })).sessions.filter(
        ({ trashedBecause }) => trashedBecause === 'truncated',
      );
      await registry.restore(byId(deletionId!));
      assert.equal(read(location), whole);
    };
  };
  passHolds('keeps the longer version once', cut, build, FAULTS);
});
