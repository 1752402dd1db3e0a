import assert from 'node:assert/strict';
import { withTitles } from '../../../src/core/wording';
import { CodexStore } from '../../fixtures/codex';
import { answering, byId, verdicts } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { githubToken } from '../../support/keys';

describe('a refusal', () => {
  function setUp(forkName = 'Fork') {
    const { home, store, registry } = claudeHome();
    const codex = CodexStore.in(home);
    const source = codex.thread({ name: 'Source' });
    const fork = codex.thread({ name: forkName, forkOf: source });
    return { registry, source, fork, plain: store.session({ title: 'Plain' }) };
  }

  it('comes in place of the question, for a live session and for one in the trash', async () => {
    const { registry, source, fork } = setUp();
    const select = byId(source.id);
    const refused = ['session/has-dependents'];
    assert.deepEqual(
      verdicts(await registry.delete({ select, purge: true }, answering())),
      refused,
    );
    await registry.delete({ select: byId(source.id, fork.id) }, answering('accepted'));
    assert.deepEqual(verdicts(await registry.purge({ select }, answering())), refused);
  });

  it('is named in the question about the others, by titles that show no key', async () => {
    const key = githubToken();
    const { registry, source, plain } = setUp(`Fork ${key}`);
    const person = answering('declined');
    await registry.delete({ select: byId(source.id, plain.id), purge: true }, person);
    const [{ lines, leftOut }] = person.questions;
    assert.deepEqual([lines.length, leftOut!.length], [1, 1]);
    assert.match(leftOut![0], /^“Source”: .*“Fork •+”/);
    assert.ok(!leftOut![0].includes(key.slice(8, 20)));
  });

  it('has titles in place of ids, except in a path', () => {
    const titleOf = (id: string) => (id === 'abcd-1234' ? 'Cart' : undefined);
    assert.equal(
      withTitles('abcd-1234, efgh-5678 and /a/abcd-1234 need abcd-1234.', titleOf),
      '“Cart”, efgh-5678 and /a/abcd-1234 need “Cart”.',
    );
  });
});
