import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as fc from 'fast-check';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { intercept } from '../../support/faults.cjs';
import { contentOf, read } from '../../support/files';
import { CRASH, ageLocks } from '../../support/sweep';

const SESSIONS = 4;
const which = fc.uniqueArray(fc.nat(SESSIONS - 1), { minLength: 1 });
const step = fc.record({
  action: fc.constantFrom('delete', 'delete', 'restore', 'restore', 'purge', 'type'),
  which,
  crashAt: fc.option(fc.integer({ min: 1, max: 90 }), { freq: 2, nil: undefined }),
});

const MOVES = {
  delete: {
    from: 'live',
    to: 'tombstoned',
    verdicts: { live: 'deleted', tombstoned: 'already_tombstoned', gone: 'session/not-found' },
  },
  restore: {
    from: 'tombstoned',
    to: 'live',
    verdicts: { live: 'already_active', tombstoned: 'restored', gone: 'session/restore-missing' },
  },
  purge: {
    from: 'tombstoned',
    to: 'gone',
    verdicts: { live: 'session/not-tombstoned', tombstoned: 'purged', gone: 'session/not-found' },
  },
} as const;

type State = 'live' | 'tombstoned' | 'gone';

describe('random operations and crashes, against a model of the store', () => {
  it('leave each session wholly where the model has it', async () => {
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 6, maxLength: 14 }),
      async (steps) => {
        const { home, store, registry } = claudeHome();
        const model = Array.from({ length: SESSIONS }, (_, n) => {
          const session = store.fullSession(`CANARY-${n}`);
          return {
            ...session,
            canary: `CANARY-${n}`,
            state: 'live' as State,
            contents: session.files.map(contentOf),
          };
        });
        const [shared] = model.map((session) => store.pasted(session, 'pasted by all'));
        const history = read(store.history).trimEnd().split('\n');

        for (const { action, which, crashAt } of steps) {
          const chosen = which.map((index) => model[index]);
          if (action === 'type') {
            store.typed(chosen[0].state === 'live' ? chosen[0] : { id: 'other', cwd: '/' }, 'more');
            history.push(read(store.history).trimEnd().split('\n').at(-1)!);
            continue;
          }
          const [select, move] = [byId(...chosen.map(({ id }) => id)), MOVES[action]];
          let calls = 0;
          const undo = intercept(() => {
            if (++calls >= (crashAt ?? Infinity)) throw CRASH;
          });
          const result = await (
            action === 'restore' ? registry.restore(select) : registry[action]({ select }, YES)
          ).finally(undo);
          const crashed = calls >= (crashAt ?? Infinity);
          if (!crashed)
            assert.deepEqual(
              verdicts(result).sort(),
              chosen.map(({ state }) => move.verdicts[state]).sort(),
            );

          ageLocks(home.root);
          assert.ok((await registry.doctor()).healthy);
          const { sessions } = await registry.list({ state: 'all' });
          for (const session of model) {
            const [now = 'gone', ...twice] = sessions
              .filter(({ sessionId }) => sessionId === session.id)
              .map(({ state }) => state);
            const moves = chosen.includes(session) && session.state === move.from;
            assert.ok(
              twice.length === 0 &&
                (now === (moves ? move.to : session.state) || (crashed && now === session.state)),
            );
            session.state = now;
            if (now === 'live') assert.deepEqual(session.files.map(contentOf), session.contents);
            else
              assert.deepEqual(
                session.files.filter((file) => fs.existsSync(file)),
                [],
              );
            if (now === 'gone') assert.deepEqual(home.traces(session.canary), []);
          }
          const absent = model.filter(({ state }) => state !== 'live');
          const expected = history.filter((line) => !absent.some(({ id }) => line.includes(id)));
          assert.deepEqual(read(store.history).split('\n').slice(0, -1), expected);
          assert.equal(
            fs.existsSync(shared),
            model.some(({ state }) => state !== 'gone'),
          );
        }
        await home.dispose();
      },
    );
    await fc.assert(property, { seed: 20261225, numRuns: 20, endOnFailure: true });
  }).timeout(600_000);
});
