import assert from 'node:assert/strict';
import { CodexStore } from '../../fixtures/codex';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { newHome } from '../../support/home';
import { mcpClient } from '../../support/mcp';

function codexFamily() {
  const home = newHome();
  const store = CodexStore.in(home);
  const parent = store.thread();
  const children = [1, 2].map(() => store.thread({ parent }));
  return { home, store, parent, children, registry: home.registry(), select: byId(parent.id) };
}

describe('the plan of a change', () => {
  it('has a live and a trashed session in one dry run, one question and one result', async () => {
    const { store, registry } = claudeHome();
    const ids = [store.session().id, store.session().id];
    await registry.delete({ select: byId(ids[1]) });
    const request = { select: byId(...ids), purge: true };
    assert.deepEqual(
      (await registry.delete({ ...request, dryRun: true })).previewedSessionIds,
      ids,
    );
    const person = answering('accepted');
    const result = await registry.delete(request, person);
    assert.deepEqual([result.previewedSessionIds, verdicts(result)], [ids, ['purged', 'purged']]);
    assert.deepEqual(
      person.questions.map(({ lines }) => lines.length),
      [2],
    );
  });

  it('names the subagents on the command line, before and after', async () => {
    const { home, parent } = codexFamily();
    assert.match(
      (await home.cli('delete', parent.id, '--dry-run')).stdout,
      /\[\+2 subagents\][^]*1 session with 2 subagents/,
    );
    assert.match((await home.cli('delete', parent.id)).stdout, /With 2 subagents/);
  });

  it('is not carried out on a subagent that has appeared since the question', async () => {
    const { store, parent, registry, select } = codexFamily();
    const person = answering(async () => (store.thread({ parent }), 'accepted'));
    assert.deepEqual(verdicts(await registry.delete({ select, purge: true }, person)), [
      'session/delete-live',
    ]);
  });

  it('leaves out of a purge’s dry run the source that a fork in the trash needs', async () => {
    const { store, parent, registry, select } = codexFamily();
    const fork = store.thread({ forkOf: parent });
    await registry.delete({ select: byId(parent.id, fork.id) }, YES);
    const result = await registry.purge({ select, dryRun: true });
    assert.deepEqual([result.planned, verdicts(result)], [[], ['session/has-dependents']]);
  });
});

describe('a pin', () => {
  it('holds in delete_sessions when its ids come to one, but not in delete_session', async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.session();
    await registry.pin({ refs: byId(id), pinned: true });
    const { call } = await mcpClient(home);
    assert.deepEqual(verdicts(await call('delete_sessions', { session_ids: [id] })), [
      'session/pinned',
    ]);
    assert.deepEqual(verdicts(await call('delete_session', { session_id: id })), ['deleted']);
  });

  it('on a subagent keeps its parent out of a bulk action', async () => {
    const { children, registry } = codexFamily();
    await registry.pin({ refs: byId(children[0].id), pinned: true });
    assert.deepEqual(verdicts(await registry.delete({ select: {} }, YES)), ['session/pinned']);
  });
});
