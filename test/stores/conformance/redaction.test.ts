import assert from 'node:assert/strict';
import { AGENTS } from '../../../src/agents';
import { byId, verdicts, YES } from '../../support/answers';
import { newHome } from '../../support/home';
import { madeUp } from '../../support/key-corpus';
import { protectAll, removeBehindOurBack, textsOf, trashOf } from '../../support/safety-net';
import { forEveryAgent } from '../../support/subjects';

const KEY = madeUp('ghp_{a36}');
/** A search index shares the start of a word with its neighbours. */
const END = KEY.slice(-20);
const PLACEHOLDER = 'REDACTED'.padEnd(KEY.length, '_');

const REDACTABLE = [
  'claude-code',
  'codex',
  'copilot-cli',
  'gemini-cli',
  'opencode',
  'pi',
  'continue',
  'cline',
  'kilo-code',
  'qwen-code',
];

forEveryAgent('redaction', ({ build }, agent) => {
  function setUp() {
    const home = newHome();
    const subject = build(home, KEY);
    const { can } = AGENTS.map((each) => home.agent(each)).find(({ id }) => id === agent)!;
    // Claude Code names a plan after the prompt, in lower case, and names never change.
    const holders = () => home.traces(END, { exactCase: agent === 'claude-code' });
    const registry = home.registry();
    const redact = () => registry.redact({ select: byId(subject.id) }, YES);
    return { home, can, registry, redact, holders, ...subject };
  }

  it('leaves no byte of a key that stood in every part, or else changes nothing', async () => {
    const { home, can, id, redact, holders, state } = setUp();
    const [before, said] = [state(), await textsOf(home, id)];
    const result = await redact();
    if (!can.redact)
      return assert.deepEqual([verdicts(result), state()], [['session/unsupported'], before]);
    assert.deepEqual([verdicts(result), holders()], [['redacted'], []]);
    assert.deepEqual(
      await textsOf(home, id),
      said.map((text) => text.replaceAll(KEY, PLACEHOLDER)),
    );
    assert.ok(!JSON.stringify(result).includes(END));
    assert.deepEqual(verdicts(await redact()), ['session/nothing-to-change']);
  });

  if (!REDACTABLE.includes(agent)) return;

  it('gives the same in the trash, from where it is restored whole', async () => {
    const { home, registry, id, redact, holders } = setUp();
    const said = await textsOf(home, id);
    await registry.delete({ select: byId(id) });
    assert.deepEqual([verdicts(await redact()), holders()], [['redacted'], []]);
    const restored = await registry.restore(byId(id));
    assert.deepEqual([verdicts(restored), restored.outcomes[0].reason], [['restored'], undefined]);
    assert.deepEqual(
      await textsOf(home, id),
      said.map((text) => text.replaceAll(KEY, PLACEHOLDER)),
    );
  });

  it('reaches the safety copy, which still brings the session back', async () => {
    const { home, registry, id, redact, holders, state } = setUp();
    await protectAll(home);
    assert.deepEqual([verdicts(await redact()), holders()], [['redacted'], []]);
    const redacted = state();
    await removeBehindOurBack(home, id);
    assert.deepEqual(await trashOf(home), [[id, 'vanished']]);
    const restored = await registry.restore(byId(id));
    assert.deepEqual([restored.outcomes[0].reason, state()], [undefined, redacted]);
  });

  it('does not make the safety copy pass for an earlier version, nor hide anything from a purge', async () => {
    const { home, registry, id, redact } = setUp();
    await protectAll(home);
    await redact();
    await protectAll(home);
    assert.deepEqual(await trashOf(home), []);
    await registry.delete({ select: byId(id), purge: true }, { ...YES, waitForCleanup: true });
    assert.deepEqual(home.traces('EDACTED_'), []);
  });
});
