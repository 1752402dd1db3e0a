import assert from 'node:assert/strict';
import type { Session } from '../../src/model/result';
import { ClaudeStore } from '../fixtures/claude-code';
import { CodexStore, prompted, reply } from '../fixtures/codex';
import { jsonl, write } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { daysAgo } from '../support/time';
import { eventually } from '../support/wait';
import { connectedClaude, connectedCodex, connectedCopilot, keepScreen } from './connected';
import type { Reply } from './model/mock-model';

const idsIn = async (home: TestHome, ...flags: string[]): Promise<string[]> =>
  (await home.json('list', ...flags)).sessions.map(({ sessionId }: Session) => sessionId).sort();

/** The latest tool result in a request to the model, as Claude Code passed it on. */
function lastResult(request: string) {
  const blocks = JSON.parse(request).messages.flatMap(
    ({ content }: { content: unknown }) => content,
  );
  const { content } = blocks.findLast(({ type }: { type: string }) => type === 'tool_result');
  const text: string = typeof content === 'string' ? content : content[0].text;
  assert.ok(text.length <= 20_000, `${text.length} characters`);
  return JSON.parse(text.split('\n')[0]);
}

type Step = Reply | ((result: ReturnType<typeof lastResult>) => Reply);

/** The model's calls use nothing but the request's words and the results before. */
async function person(home: TestHome) {
  const claude = await connectedClaude(home);
  let requests = 0;
  const say = async (words: string, steps: Step[], { asks = false } = {}) => {
    assert.ok(steps.length <= 3);
    const end = `Answered ${++requests}.`;
    const calls = steps.map((step) =>
      typeof step === 'function' ? (request: string) => step(lastResult(request)) : step,
    );
    await claude.terminal.type(`${words} ${claude.model.script(...calls, { text: end })}`);
    if (asks) {
      await claude.terminal.shows(claude.form);
      keepScreen(`request-${requests}`, claude.terminal);
      await claude.sayYes();
    }
    await claude.terminal.shows(new RegExp(end));
    return lastResult(claude.model.lastRequest);
  };
  return { ...claude, say };
}

describe('asked in plain words, the real Claude Code', function () {
  this.timeout(600_000);

  it('meets each of six requests in at most three calls', async () => {
    const home = newHome();
    const store = new ClaudeStore(home.root);
    const heavy = store.session({ title: 'Screenshots', cwd: '/gallery' });
    write(store.path('file-history', heavy.id, 'backup'), 'x'.repeat(12_000_000));
    const blank = [1, 2].map(() => store.session({ history: false }));
    for (const { id, transcript } of blank)
      write(transcript, jsonl([{ type: 'mode', mode: 'normal', sessionId: id }]));
    const lastMonth = Array.from({ length: 12 }, () => store.session({ at: daysAgo(25) }).id);
    store.session({ at: daysAgo(25), prompt: 'Mend the checkout' });
    store.session({ at: daysAgo(25), cwd: '/gallery' });
    const talk = (count: number) =>
      Array.from({ length: count }, () => [
        ...prompted('Go on'),
        ...reply('More. '.repeat(99)),
      ]).flat();
    CodexStore.in(home).thread({
      records: [
        ...talk(80),
        ...prompted('And rounding?'),
        ...reply('We settled on half-even.'),
        ...talk(80),
      ],
    });
    const { say, call } = await person(home);

    const disk = await say('what is eating my disk?', [call('get_storage')]);
    assert.deepEqual(
      [disk.largest[0].sessionId, disk.byProject[0].project],
      [heavy.id, '/gallery'],
    );

    await say('delete the empty sessions', [call('delete_sessions', { group: 'empty' })], {
      asks: true,
    });
    const empty = blank.map(({ id }) => id).sort();
    assert.deepEqual(await idsIn(home, '--trash'), empty);

    const span = { project_name: '.', older_than_days: 20, newer_than_days: 50 };
    await say(
      "delete last month's sessions here except those about checkout",
      [
        call('search_sessions', { query: 'checkout', ...span }),
        ({ sessions }) =>
          call('delete_sessions', {
            ...span,
            except_ids: sessions.map(({ sessionId }: Session) => sessionId),
          }),
      ],
      { asks: true },
    );
    assert.deepEqual(await idsIn(home, '--trash'), [...empty, ...lastMonth].sort());

    await say('undo that', [call('restore_sessions', { last_delete: true })]);
    assert.deepEqual(await idsIn(home, '--trash'), empty);

    const { messages } = await say('what did we decide about rounding in that Codex session?', [
      call('search_sessions', { query: 'rounding', agent: 'codex' }),
      ({ sessions: [hit] }) =>
        call('read_session', { session_id: hit.sessionId, hit: hit.snippets[0].hit }),
    ]);
    assert.match(JSON.stringify(messages), /And rounding\?.*We settled on half-even/);

    const { session } = await say('pin this session', [
      call('list_sessions'),
      ({ sessions }) =>
        call('pin_session', {
          session_id: sessions.find(({ current }: Session) => current).sessionId,
          pinned: true,
        }),
    ]);
    const pinned = (await home.json('list')).sessions.filter(({ pinned }: Session) => pinned);
    assert.deepEqual(
      pinned.map(({ sessionId, activity }: Session) => [sessionId, activity !== 'closed']),
      [[session.sessionId, true]],
    );
  });

  it('deletes 1,000 sessions and undoes that with small results, and hands a slash command every word', async () => {
    const home = newHome();
    const store = new ClaudeStore(home.root);
    for (let count = 0; count < 1000; count++) store.session({ cwd: '/old', history: false });
    const { say, call, terminal, model } = await person(home);
    const deleted = await say(
      'delete all of old',
      [call('delete_sessions', { all: true, project_name: 'old' })],
      { asks: true },
    );
    assert.deepEqual(deleted.counts, { deleted: 1000 });
    assert.deepEqual(
      (await say('undo', [call('restore_sessions', { last_delete: true })])).counts,
      { restored: 1000 },
    );

    await terminal.type('/mcp__session-registry__delete-session the one about the cart');
    await eventually(
      () => assert.match(model.lastRequest, /means: the one about the cart\\n/),
      60_000,
    );
  });
});

describe('“delete this session”', function () {
  this.timeout(600_000);
  const clients = {
    'Claude Code': connectedClaude,
    Codex: connectedCodex,
    'Copilot CLI': connectedCopilot,
  };

  for (const [name, open] of Object.entries(clients)) {
    it(`moves it to the trash once the real ${name} has quit, with nothing else running`, async () => {
      const home = newHome();
      const { model, terminal, call, form, sayYes } = await open(home);
      const ownIn = (request: string) => /sessionId\\":\\"([\w-]+)[^{}]*current/.exec(request)![1];
      const cue = model.script(
        call('list_sessions'),
        (request) => call('delete_session', { session_id: ownIn(request), when_closed: true }),
        { text: 'It will go.' },
      );
      await terminal.type(`delete this session ${cue}`);
      await terminal.shows(form);
      keepScreen(`when-closed-${name}`, terminal);
      await sayYes();
      await terminal.shows(/It will go/);
      const id = ownIn(model.lastRequest);
      const [session] = (await home.json('list')).sessions;
      assert.deepEqual([session.sessionId, session.scheduled], [id, true]);

      await terminal.type('/exit');
      await terminal.ends();
      // A listing of the core alone deletes nothing.
      const inState = async (state: 'live' | 'tombstoned') =>
        (await home.registry().list({ state })).sessions.map(({ sessionId }) => sessionId);
      await eventually(async () => assert.deepEqual(await inState('tombstoned'), [id]), 60_000);
      assert.deepEqual(await inState('live'), []);
    });
  }
});
