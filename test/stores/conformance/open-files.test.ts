// Windows cannot replace a file that we have left open, so a later purge would leave its text.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { mock } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { byId, YES } from '../../support/answers';
import { newHome } from '../../support/home';
import { madeUp } from '../../support/key-corpus';
import { needs } from '../../support/needs';
import { protectAll } from '../../support/safety-net';
import { forEveryAgent } from '../../support/subjects';

function openFiles() {
  return fs.readdirSync('/proc/self/fd').flatMap((descriptor) => {
    try {
      return fs.readlinkSync(`/proc/self/fd/${descriptor}`);
    } catch {
      // The one that listed the folder.
      return [];
    }
  });
}

forEveryAgent('its files', ({ build }) => {
  it('are all closed after each operation', async () => {
    needs('/proc');
    const home = newHome();
    const { id } = build(home, madeUp('ghp_{a36}'));
    // The record of these calls keeps the garbage collector from closing what was left open.
    mock.method(fs.promises, 'open');
    home.onDispose(() => mock.reset());
    const [registry, select] = [home.registry(), byId(id)];
    for (const [name, operation] of Object.entries({
      search: () => registry.search({ text: 'ghp_' }),
      protect: () => protectAll(home),
      redact: () => registry.redact({ select }, YES),
      delete: () => registry.delete({ select }, YES),
      restore: () => registry.restore(select),
      purge: () => registry.delete({ select, purge: true }, { ...YES, waitForCleanup: true }),
    })) {
      await operation();
      await setImmediate();
      const left = openFiles().filter((file) => file.startsWith(home.root));
      assert.deepEqual(left, [], `after the ${name}`);
    }
  });
});
