import assert from 'node:assert/strict';
import { once } from 'node:events';
import { CodexStore } from '../../fixtures/codex';
import { byId, verdicts, YES } from '../../support/answers';
import { write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { needs } from '../../support/needs';
import { linesOf } from '../../support/reading';

export const FORCE = { force: true, stopActivity: true };

export function setUp() {
  const home = newHome();
  const registry = home.registry();
  const ids = async (state: 'live' | 'tombstoned') =>
    (await registry.list({ state })).sessions.map(({ sessionId }) => sessionId).sort();
  return {
    home,
    registry,
    store: CodexStore.in(home),
    live: () => ids('live'),
    trashed: () => ids('tombstoned'),
    remove: async (...ids: string[]) =>
      verdicts(await registry.delete({ select: byId(...ids) }, YES)),
    restore: async (...ids: string[]) => verdicts(await registry.restore(byId(...ids))),
    purge: async (...ids: string[]) =>
      verdicts(await registry.purge({ select: byId(...ids) }, YES)),
    /** The ids in one group of Clean Up. */
    async offered(group: string) {
      const { sessions } = (await registry.suggest()).groups.find(({ id }) => id === group)!;
      return sessions.map(({ sessionId }) => sessionId).sort();
    },
    /** Deletes and purges, and returns the paths in `remaining`. */
    async erase(id: string) {
      const [outcome] = (await registry.delete({ select: byId(id), purge: true }, YES)).outcomes;
      if (outcome.outcome !== 'purged') throw new Error(JSON.stringify(outcome));
      return outcome.remaining!.map(({ path }) => path);
    },
  };
}

/** Checks a session's lines, and that search has each word once and in a known place: live, then trashed. */
export async function readsAs(home: TestHome, id: string, lines: string[], words: string[] = []) {
  for (const state of ['live', 'tombstoned'] as const) {
    const registry = home.registry();
    if (state === 'tombstoned')
      assert.deepEqual(verdicts(await registry.delete({ select: byId(id) }, YES)), ['deleted']);
    assert.deepEqual(await linesOf(home, id), lines, state);
    for (const text of words) {
      const { sessions } = await registry.search({ text, state });
      const { messages } = await registry.find({ ref: { id }, text });
      assert.equal(messages.length, 1, text);
      assert.deepEqual(
        sessions.find(({ sessionId }) => sessionId === id)?.snippets.map(({ digest }) => digest),
        [messages[0].digest],
        text,
      );
    }
  }
}

/** A real process with this command line, which holds these threads' locks and appends to a file. */
export async function runningCodex(
  home: TestHome,
  store: CodexStore,
  {
    locks = [] as string[],
    commandLine = '/opt/my tools/codex resume',
    writes = '/dev/null',
    cwd = home.root,
    lingers = false,
  },
) {
  needs('the flock program');
  const locking = locks.flatMap((id) => [
    'flock',
    '--no-fork',
    write(store.path('thread-writer-locks', `${id}.lock`)),
  ]);
  // A parent that never reaps it, and a child that keeps its locks for a second after its end.
  const parent = lingers ? ['bash', '-c', '"$@" <&0 & exec sleep 600', 'parent'] : [];
  const heir = lingers ? 'exec 8> >(cat; sleep 1);' : '';
  const script = `${heir} exec 9>>"$1"; exec -a "$0" cat`;
  const [program, ...args] = [...parent, ...locking, 'bash', '-c', script, commandLine, writes];
  const child = home.spawn(program, args, { cwd });
  child.stdin!.write('ready');
  await once(child.stdout!, 'data');
  return { child, isRunning: () => child.exitCode === null && child.signalCode === null };
}
