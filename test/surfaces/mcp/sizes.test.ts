import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { encode } from 'gpt-tokenizer';
import type { Outcome } from '../../../src/model/result';
import { textOf, type ToolContext } from '../../../src/tools/definition';
import { replyTo } from '../../../src/tools/result-reply';
import { ROOM } from '../../../src/tools/room';
import { chain, said } from '../../fixtures/claude-turns';
import { byId } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { write } from '../../support/files';
import { CLI } from '../../support/home';
import { ACCEPT, mcpClient } from '../../support/mcp';

const MOST = 20_000;

describe('what the tools put before a model', () => {
  it('is under 3,500 tokens of definitions, in keywords that Gemini takes', async () => {
    const command = [process.execPath, CLI, 'mcp', '--aliases'];
    const { tools } = await mcpClient(claudeHome().home, { command });
    const told = tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
    }));
    assert.ok(encode(JSON.stringify(told)).length < 3500);
    const keywords = new Set(
      tools.flatMap(({ inputSchema }) =>
        [inputSchema, ...Object.values(inputSchema.properties ?? {})].flatMap(Object.keys),
      ),
    );
    const taken =
      /^(?:type|description|properties|additionalProperties|required|enum|items|default|(?:min|max)(?:imum|Length|Items))$/;
    assert.deepEqual(
      [...keywords].filter((keyword) => !taken.test(keyword)),
      [],
    );
  });

  it('is at most 20,000 characters for every look, also where both forms are passed on', async () => {
    const { home, store } = claudeHome();
    const quotes = '"\\'.repeat(95);
    const records = chain(
      null,
      Array.from({ length: 30 }, () => said('user', `cart ${quotes.repeat(60)}`)),
    );
    const sessions = Array.from({ length: 60 }, (_, index) =>
      store.session({
        title: quotes,
        cwd: `/${'long/'.repeat(35)}${index}`,
        records: index < 25 ? records : [],
      }),
    );
    const [{ id, project }] = sessions;
    for (let index = 0; index < 80; index++)
      write(store.path('projects', project, id, 'subagents', `agent-a${index}.jsonl`), '{}\n');
    const looks: [string, object][] = [
      ['list_sessions', {}],
      ['search_sessions', { query: 'cart' }],
      ['get_storage', {}],
      ['get_session', { session_id: id }],
      ['read_session', { session_id: id, around: 'cart "' }],
    ];
    for (const name of ['any', 'copilot-cli']) {
      const { call } = await mcpClient(home, { poseAs: { name } });
      for (const [tool, input] of looks) {
        const { text, structured, isError } = await call(tool, input);
        const length = text.length + (name === 'any' ? 0 : structured.length);
        assert.ok(!isError && length <= MOST, `${name} ${tool}: ${length}`);
      }
      const seen = new Set();
      for (let offset = 0; offset !== undefined;) {
        const page = await call('list_sessions', { offset });
        for (const { sessionId } of page.sessions) seen.add(sessionId);
        offset = page.nextOffset;
      }
      assert.equal(seen.size, 60);
      assert.equal((await call('list_sessions', { limit: 60 })).sessions.length, 60);
    }
  });

  it('is abridged for a client that passes the structured result on, with the counts and every failure', async () => {
    const { home, store, registry } = claudeHome();
    const ids = Array.from({ length: 300 }, () => store.session({ history: false }).id);
    await registry.pin({ refs: byId(...ids.slice(0, 60)), pinned: true });
    const { call } = await mcpClient(home, {
      onForm: () => ACCEPT,
      poseAs: { name: 'claude-code' },
    });
    const { structured, counts, outcomes, previewCount } = await call('delete_sessions', {
      all: true,
    });
    assert.deepEqual([counts, previewCount], [{ deleted: 240, skipped: 60 }, 240]);
    assert.deepEqual(
      outcomes.map(({ sessionId }: Outcome) => sessionId).sort(),
      ids.slice(0, 60).sort(),
    );
    assert.ok(structured.length <= MOST);
    const other = await mcpClient(home);
    const undone = await other.call('restore_sessions', { last_delete: true });
    assert.deepEqual([undone.outcomes.length, undone.text.length <= MOST], [240, true]);
  });

  for (const failures of [150, 300, 1500, 10_000]) {
    it(`accounts for each of ${failures} failures`, () => {
      const failed = Array.from({ length: failures }, (_, index): Outcome => ({
        sessionId: randomUUID(),
        title: 't'.repeat(200),
        outcome: 'failed',
        code: 'session/purge-failed',
        reason: `${index} ${'why '.repeat(100)}`,
      }));
      const remaining = Array.from({ length: 900 }, (_, index) => ({
        path: `/log/${index}`,
        why: 'Shared.',
      }));
      const outcomes: Outcome[] = [{ sessionId: 'done', outcome: 'purged', remaining }, ...failed];
      const result = {
        confirmation: 'accepted' as const,
        previewCount: 1,
        previewedSessionIds: [],
        outcomes,
      };
      const context = { room: ROOM, onChanged() {} } as unknown as ToolContext;
      const text = textOf(replyTo(result, context, ''));
      assert.ok(text.length <= MOST);
      const { notDone, omittedRemaining } = JSON.parse(text.split('\n')[1]);
      assert.deepEqual([notDone[0].count, omittedRemaining], [failures, 892]);
      const named = (length: number) =>
        failed.every(({ sessionId }) => text.includes(sessionId.slice(0, length)));
      assert.deepEqual([named(36), named(8)], [failures <= 300, failures <= 1500]);
    });
  }
});
