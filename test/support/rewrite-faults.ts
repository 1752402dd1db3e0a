import assert from 'node:assert/strict';
import path from 'node:path';
import { claudeCode } from '../../src/agents/claude-code';
import { copilotCli } from '../../src/agents/copilot-cli';
import { ClaudeStore } from '../fixtures/claude-code';
import { sessionWithImages } from '../fixtures/claude-images';
import { CopilotStore } from '../fixtures/copilot-cli';
import { byId, verdicts, YES } from './answers';
import type { Subject } from './every-step';
import { filesBelow, readingsOf, write } from './files';
import type { TestHome } from './home';
import { githubToken } from './keys';
import { protectAll, removeBehindOurBack, textsOf, trashOf } from './safety-net';
import { roundTimes } from './saved-tree';
import { snapshotWithRows } from './sqlite';
import { holds, type Sweeps } from './sweep';

type Verb = 'redact' | 'shrink';

const KEY = githubToken();
/** A search index shares the start of a word with its neighbours. */
const END = KEY.slice(-20);

/** Sets the home up, and returns the session with the check of what must hold after a fault. */
type Scene = (home: TestHome) => Promise<{ verb: Verb; id: string; check(): Promise<void> }>;

async function recover(home: TestHome) {
  const { interrupted, warnings } = await home.registry().doctor();
  assert.deepEqual([interrupted, warnings.filter((each) => !/ will erase /.test(each))], [[], []]);
  const unfinished = ['rewrites', 'trash/.unpacking'].flatMap((name) =>
    filesBelow(home.path('.session-registry', name)),
  );
  assert.deepEqual(
    unfinished.filter((file) => !file.endsWith('.tmp')),
    [],
  );
}

/** After recovery the agent's store has all of the key or none, and a second redaction takes the rest. */
const redacting =
  (
    build: (home: TestHome) => Pick<Subject, 'id'>,
    prepare?: (home: TestHome, id: string) => Promise<unknown>,
  ): Scene =>
  async (home) => {
    const { id } = build(home);
    const said = (await textsOf(home, id)).map((text) =>
      text.replaceAll(KEY, 'REDACTED'.padEnd(KEY.length, '_')),
    );
    roundTimes(home.root);
    await prepare?.(home, id);
    const holders = () =>
      home
        .traces(END)
        .filter(
          (file) =>
            !file.includes(`${path.sep}safety${path.sep}`) &&
            !file.includes(`${path.sep}cache${path.sep}`),
        );
    const [before, held] = [snapshotWithRows(home), holders()];
    const check = async () => {
      for (const journal of filesBelow(home.path('.session-registry', 'rewrites')))
        assert.ok(!readingsOf(journal).join().includes(KEY.slice(4, 16)));
      await recover(home);
      if (holders().length > 0)
        assert.deepEqual([snapshotWithRows(home), holders()], [before, held]);
      if (home.traces(END).length > 0)
        await home.registry().redact({ select: byId(id), values: [KEY] }, YES);
      assert.deepEqual(home.traces(END), []);
      if ((await home.registry().show({ id })).protected) await removeBehindOurBack(home, id);
      if ((await trashOf(home)).length > 0)
        assert.equal((await home.registry().restore(byId(id))).outcomes[0].reason, undefined);
      assert.deepEqual(await textsOf(home, id), said);
    };
    return { verb: 'redact', id, check };
  };

function inFiles(home: TestHome) {
  const store = new ClaudeStore(home.root);
  const thinking = { type: 'thinking', thinking: 'Harmless', signature: 'c2lnbmVk' };
  const session = store.session({
    prompt: `Use ${KEY}`,
    records: [{ type: 'api-request-blob', message: { content: [{ ...thinking, thinking: KEY }] } }],
  });
  store.pasted(session, KEY);
  write(store.path('file-history', session.id, 'env@v1'), `TOKEN=${KEY}\n`);
  return session;
}

const inRows = (home: TestHome) => new CopilotStore(home.root).session({ prompt: `Use ${KEY}` });

const REWRITE_SCENES: Record<string, Scene> = {
  'a redaction of files and lines is all or nothing': redacting(inFiles),
  'a redaction of rows and entries is all or nothing': redacting(inRows),
  'a redaction in the trash is all or nothing': redacting(inRows, (home, id) =>
    home.registry().delete({ select: byId(id) }),
  ),
  'a redacted session stays protected': redacting(inFiles, protectAll),
  async 'a shrunk session keeps its words, and the original is in its store or the trash'(home) {
    const { id } = sessionWithImages(new ClaudeStore(home.root), { turns: 4, imageBytes: 3000 });
    const spoken = async () =>
      (await textsOf(home, id)).flatMap((text) => text.match(/^(?:Prompt|Answer) \d[a-z ]+/) ?? []);
    const [before, said] = [home.snapshot(), await spoken()];
    const check = async () => {
      await recover(home);
      assert.deepEqual([Object.keys(home.snapshot()), await spoken()], [Object.keys(before), said]);
      const registry = home.registry();
      const [original] = (await registry.list({ state: 'tombstoned' })).sessions;
      if (original) {
        await registry.delete({ select: byId(id) });
        assert.deepEqual(verdicts(await registry.restore(byId(original.deletionId!))), [
          'restored',
        ]);
      }
      assert.deepEqual(home.snapshot(), before);
    };
    return { verb: 'shrink', id, check };
  },
};

export function rewritesHold(sweeps: Sweeps) {
  for (const [name, scene] of Object.entries(REWRITE_SCENES))
    holds(
      name,
      async (home) => {
        home.agents = [claudeCode, copilotCli];
        const { verb, id, check } = await scene(home);
        return {
          async perform(registry) {
            const { outcomes } = await registry[verb]({ select: byId(id) }, YES);
            assert.equal(outcomes.length, 1);
          },
          args: [verb, id, '--yes'],
          check,
        };
      },
      sweeps,
    );
}
