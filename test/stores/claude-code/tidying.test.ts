import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { ClaudeFixture, ClaudeStore } from '../../fixtures/claude-code';
import { ClaudeDesktop } from '../../fixtures/claude-desktop';
import { byId, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { jsonl, symlink, write } from '../../support/files';

type Change = (store: ClaudeStore, session: ClaudeFixture) => unknown;

function world() {
  const { home, store, registry } = claudeHome();
  fs.mkdirSync(store.session().cwd, { recursive: true });
  const offered = async () =>
    (await registry.suggest()).groups.flatMap(({ id, sessions }) => sessions.map(() => id));
  return { home, store, registry, offered };
}

/** Opened and closed again, with all that this alone leaves. */
function stub(store: ClaudeStore) {
  const session = store.session({ history: false });
  const { id, transcript, side } = session;
  write(transcript, jsonl([{ type: 'mode', slug: 'its-plan', sessionId: id }]));
  store.typed(session, '/exit');
  write(store.path('todos', `${id}-agent-${id}.json`), '[]');
  write(store.path('debug', `${id}.txt`), 'started');
  write(path.join(side, 'custom-title.json'), { customTitle: 'Named' });
  return session;
}

describe('Claude Code: an empty session', () => {
  const WORK: Record<string, Change> = {
    'a prompt in the history': (store, session) => store.typed(session, 'Fix it'),
    'a torn line in the history': (store, { id }) =>
      fs.appendFileSync(store.history, `{"display":"Fix it","sessionId":"${id}`),
    'command output': (store, session) => write(store.temp(session, 'tasks', 'b.output'), 'ok'),
    'a file backup': (store, { id }) => write(store.path('file-history', id, 'a@v1'), 'x'),
    'an upload': (store, { id }) => write(store.path('uploads', id, 'a.png'), 'x'),
    'a tool result': (_, { side }) => write(path.join(side, 'tool-results', 'b.txt'), 'x'),
    'a task': (store, { id }) => write(store.path('tasks', id, '1.json'), { subject: 'x' }),
    'a plan': (store) => write(store.path('plans', 'its-plan.md'), 'x'),
    'a team': (store, session) => store.team(session, 'x'),
    'backups on a disk that is away': (store) =>
      symlink(path.join(store.home, 'unmounted'), store.path('file-history'), 'junction'),
  };
  for (const [name, add] of Object.entries(WORK)) {
    it(`is no longer offered once it has ${name}`, async () => {
      const { store, offered } = world();
      const session = stub(store);
      assert.deepEqual(await offered(), ['empty']);
      add(store, session);
      assert.deepEqual(await offered(), []);
    });
  }

  it('is in doubt for a prompt that has lost its id, unless it began later', async () => {
    const { store, offered } = world();
    const opened = (at: Date) =>
      write(stub(store).transcript, jsonl([{ type: 'system', uuid: randomUUID(), timestamp: at }]));
    opened(new Date(Date.now() - 86_400_000));
    assert.deepEqual(await offered(), ['empty']);
    fs.appendFileSync(store.history, '{"display":"Fix i\n');
    assert.deepEqual(await offered(), []);
    opened(new Date());
    assert.deepEqual(await offered(), ['empty']);
  });
});

describe('Claude Code: a project that has moved', () => {
  it('is not gone while the folder exists in which the session was last used', async () => {
    const { home, store, offered } = world();
    const later = { type: 'user', uuid: randomUUID(), cwd: home.path('renamed') };
    store.session({ cwd: home.path('old'), records: [later] });
    assert.deepEqual(await offered(), ['project-gone']);
    fs.mkdirSync(later.cwd);
    assert.deepEqual(await offered(), []);
  });
});

describe('Claude Code: what the sweep leaves', () => {
  function swept() {
    const made = world();
    const session = made.store.session({ prompt: 'First prompt' });
    made.store.pasted(session, 'A long paste');
    fs.rmSync(session.transcript);
    return { ...made, session };
  }

  it('is prompts, which can be read with their pastes, also from the trash', async () => {
    const { registry, session, offered } = swept();
    assert.deepEqual(await offered(), ['prompts']);
    const texts = async () =>
      (await registry.read({ ref: { id: session.id } })).messages.map(({ text }) => text);
    const typed = ['First prompt', '[Pasted text #1]\n\nA long paste'];
    assert.deepEqual(await texts(), typed);
    await registry.delete({ select: { group: byId(session.id) } }, YES);
    assert.deepEqual(await texts(), typed);
  });

  const DELETED: Record<string, Change> = {
    'the SDK': (store, session) => store.markDeleted(session),
    'Claude Desktop, by its marker': (store, session) =>
      new ClaudeDesktop(store).release(session, 'delete'),
    'Claude Desktop, by its tombstone': (store, { id }) =>
      write(path.join(new ClaudeDesktop(store).records, `deleted_${id}`), '1'),
  };
  for (const [by, mark] of Object.entries(DELETED)) {
    it(`is leftovers if the session was deleted with ${by}`, async () => {
      const { store, session, offered } = swept();
      mark(store, session);
      assert.deepEqual(await offered(), ['leftovers']);
    });
  }

  const DOUBTS: Record<string, Change> = {
    'its transcript is in a hidden folder': (store, { id }) =>
      write(store.path('projects', '.old', `${id}.jsonl`), '{}'),
    'a hidden folder is on a disk that is away': (store) =>
      symlink(path.join(store.home, 'away'), store.path('projects', '.old'), 'junction'),
    'the history has a second hard link': (store) =>
      fs.linkSync(store.history, path.join(store.home, 'history.jsonl')),
    'it has files in a folder that is linked from elsewhere': (store, { id }) => {
      write(path.join(store.home, 'shared', id, 'a@v1'), 'x');
      symlink(path.join(store.home, 'shared'), store.path('file-history'), 'junction');
    },
  };
  for (const [doubt, raise] of Object.entries(DOUBTS)) {
    it(`is not offered while ${doubt}`, async () => {
      const { store, session, offered } = swept();
      raise(store, session);
      assert.deepEqual(await offered(), []);
    });
  }
});
