import assert from 'node:assert/strict';
import { once } from 'node:events';
import path from 'node:path';
import { OpenCodeStore } from '../../fixtures/opencode';
import { OpenCode2Store } from '../../fixtures/opencode-2';
import { byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';

/** A real process whose command line starts with `argv0`. Node takes the command for a script. */
export async function running(
  argv0: string,
  home: TestHome,
  cwd: string,
  command = '.',
  ...args: string[]
) {
  const script = command === '.' ? 'index.js' : command;
  write(path.join(cwd, script), 'setInterval(() => {}, 1000); console.log();');
  const child = home.spawn(process.execPath, [command, ...args], { cwd, argv0 });
  await once(child.stdout!, 'data');
  return { child, quit: () => (child.kill(), once(child, 'exit')) };
}

export const runningOpenCode = running.bind(undefined, 'opencode');

export function setUp(variables: Record<string, string> = {}) {
  const home = newHome(variables);
  const store = new OpenCodeStore(home.root);
  const sessions = async () => (await home.registry().list()).sessions;
  return {
    home,
    store,
    sessions,
    ids: async () => (await sessions()).map(({ sessionId }) => sessionId),
    async remove(id: string) {
      const result = await home.registry().delete({ select: byId(id) });
      assert.deepEqual(verdicts(result), ['deleted'], JSON.stringify(result));
      return result.outcomes[0];
    },
    async restore(id: string) {
      assert.deepEqual(verdicts(await home.registry().restore(byId(id))), ['restored']);
    },
    /** Deletes and purges. `left` holds the paths in `remaining`. */
    async erase(id: string) {
      const request = { select: byId(id), purge: true, force: true };
      const [outcome] = (await home.registry().delete(request, YES)).outcomes;
      assert.equal(outcome.outcome, 'purged', JSON.stringify(outcome));
      return { ...outcome, left: outcome.remaining!.map(({ path }) => path).sort() };
    },
  };
}

/** As `setUp`, for OpenCode 2. */
export function setUp2() {
  const context = setUp();
  const registry = () => context.home.registry();
  return {
    ...context,
    store: new OpenCode2Store(context.home.root),
    said: async (id: string) =>
      (await registry().read({ ref: { id } })).messages.map(({ text }) => text),
    suggested: async (group: string) =>
      (await registry().suggest()).groups
        .find(({ id }) => id === group)!
        .sessions.map(({ sessionId }) => sessionId),
  };
}
