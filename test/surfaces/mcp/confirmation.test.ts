import assert from 'node:assert/strict';
import fs from 'node:fs';
import { mock } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import { askWindow, findWindows } from '../../../src/ipc/socket/caller';
import { WindowListener } from '../../../src/ipc/socket/listener';
import type { Answer } from '../../../src/model/result';
import { formatBytes } from '../../../src/system/text';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { filesBelow, isPrivate, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { githubToken } from '../../support/keys';
import { ACCEPT, mcpClient } from '../../support/mcp';
import { needs } from '../../support/needs';
import { openWindow } from '../../support/open-window';
import { eventually } from '../../support/wait';

async function withTrash(count = 1) {
  const world = claudeHome();
  const ids = Array.from(
    { length: count },
    () => world.store.session({ title: 't'.repeat(190) }).id,
  );
  await world.registry.delete({ select: byId(...ids) }, YES);
  return { ...world, ids };
}

describe('purge_sessions over MCP', () => {
  it('returns at once on an empty trash', async () => {
    const { call, forms } = await mcpClient(claudeHome().home, { onForm: () => ACCEPT });
    const { confirmation, previewCount, outcomes } = await call('purge_sessions');
    assert.deepEqual([confirmation, previewCount, outcomes, forms], ['not_needed', 0, [], []]);
  });

  it('shows every session in full, in a form whose one field is false by default', async () => {
    const { home, ids, trashed } = await withTrash(30);
    const { call, forms } = await mcpClient(home, { onForm: () => ACCEPT });
    const { sessions } = await home.registry().list({ state: 'tombstoned' });
    const bytes = sessions.reduce((total, each) => total + each.bytes, 0);
    const result = await call('purge_sessions');
    assert.deepEqual(
      [result.confirmation, verdicts(result), await trashed()],
      ['accepted', ids.map(() => 'purged'), []],
    );
    for (const id of ids)
      assert.match(forms[0].message, new RegExp(`"t{190}".*${id} · deleted \\d{4}-`));
    const confirm = {
      type: 'boolean',
      title: 'Purge',
      description: `This cannot be undone. In all: 30 sessions, ${formatBytes(bytes)}.`,
      default: false,
    };
    assert.deepEqual(forms[0].requestedSchema, {
      type: 'object',
      properties: { confirm },
      required: ['confirm'],
    });
  });

  const refusals: [ElicitResult | undefined, string][] = [
    [{ action: 'decline' }, 'declined'],
    [{ action: 'accept' }, 'declined'],
    [{ action: 'accept', content: { confirm: false } }, 'declined'],
    [{ action: 'accept', content: { confirm: 'true' } }, 'declined'],
    [{ action: 'cancel', content: { confirm: true } }, 'cancelled'],
    [undefined, 'unavailable'],
  ];
  for (const [reply, expected] of refusals) {
    it(`is ${expected} for ${JSON.stringify(reply) ?? 'a client that cannot ask'}`, async () => {
      const { home, ids, trashed } = await withTrash();
      const result = await (
        await mcpClient(home, { onForm: reply && (() => reply) })
      ).call('purge_sessions');
      assert.deepEqual(
        [result.confirmation, result.previewedSessionIds, result.outcomes, await trashed()],
        [expected, ids, [], ids],
      );
      if (!reply) assert.ok(result.text.includes('sidebar') && !result.text.includes('--yes'));
    });
  }

  it('spares what was tombstoned, restored, or restored and deleted again while the form was up', async () => {
    const { home, store, ids, live, trashed } = await withTrash(3);
    const [purged, restored, again] = ids;
    const newcomer = store.session().id;
    const onForm = async () => {
      await home.cli('restore', restored, again);
      await home.cli('delete', again, newcomer, '--yes');
      return ACCEPT;
    };
    const { outcomes, summary } = await (await mcpClient(home, { onForm })).call('purge_sessions');
    assert.deepEqual([outcomes[0].sessionId, outcomes[0].outcome], [purged, 'purged']);
    for (const id of [restored, again])
      assert.ok(summary.includes(`${id} (session/not-tombstoned`));
    assert.deepEqual(
      [await live(), (await trashed()).sort()],
      [[restored], [again, newcomer].sort()],
    );
  });

  for (const side of ['client', 'server']) {
    it(`purges nothing on a yes that comes after the ${side}’s time-out`, async () => {
      const { home, ids, trashed } = await withTrash();
      const late = Promise.withResolvers<ElicitResult>();
      const { call, forms } = await mcpClient(home, {
        onForm: () => late.promise,
        patienceMs: side === 'server' ? 1000 : undefined,
      });
      if (side === 'server') assert.equal((await call('purge_sessions')).confirmation, 'cancelled');
      else await assert.rejects(call('purge_sessions', {}, { timeout: 2000 }), /timed out/);
      assert.equal(forms.length, 1);
      late.resolve(ACCEPT);
      await sleep(500);
      assert.deepEqual(await trashed(), ids);
    });
  }

  it('goes unasked only with allowUnconfirmedPurge, for one session trashed before the server started', async () => {
    const { home, store, ids } = await withTrash();
    const { call } = await mcpClient(home);
    const confirmationOf = async (tool: string, input = {}) =>
      (await call(tool, input)).confirmation;
    assert.equal(await confirmationOf('purge_session', { session_id: ids[0] }), 'unavailable');
    home.configure({ allowUnconfirmedPurge: true });
    assert.equal(await confirmationOf('purge_sessions'), 'unavailable');
    const fresh = { session_id: store.session().id };
    assert.equal(await confirmationOf('delete_session', { ...fresh, purge: true }), 'unavailable');
    await call('delete_session', fresh);
    assert.equal(await confirmationOf('purge_session', fresh), 'unavailable');
    const result = await call('purge_session', { session_id: ids[0] });
    assert.deepEqual([result.confirmation, verdicts(result)], ['not_needed', ['purged']]);
  });
});

describe('who is asked', () => {
  it('the agent’s own window, before the client’s form and a window used later', async () => {
    const { home } = await withTrash();
    const own = await openWindow(home, 'declined', { foreign: true, terminalPids: [process.pid] });
    const other = await openWindow(home, 'accepted', { foreign: true, focusedAt: 2 });
    const { call, forms } = await mcpClient(home, { onForm: () => ACCEPT });
    assert.equal((await call('purge_sessions')).confirmation, 'declined');
    assert.deepEqual([own, other, forms], [['asked by test-client'], [], []]);
  });

  it('the client’s form before another window, and without a form the window last used', async () => {
    const { home } = await withTrash();
    const earlier = await openWindow(home, 'declined', { foreign: true });
    const later = await openWindow(home, 'accepted', { foreign: true, focusedAt: 2 });
    assert.equal(
      (
        await (
          await mcpClient(home, { onForm: () => ({ action: 'cancel' }) })
        ).call('purge_sessions')
      ).confirmation,
      'cancelled',
    );
    assert.equal((await (await mcpClient(home)).call('purge_sessions')).confirmation, 'accepted');
    assert.deepEqual([earlier, later], [[], ['asked by test-client']]);
  });

  it('nobody for one closed session, but the window is told', async () => {
    const { home, store } = claudeHome();
    const seen = await openWindow(home, 'declined');
    const { id } = store.session();
    await (await mcpClient(home)).call('delete_session', { session_id: id });
    await eventually(() => assert.deepEqual(seen, [`deleted ${id}`]));
  });

  it('over a private socket, even from a deep home, that ignores a wrong token', async () => {
    const home = newHome();
    home.variables.SESSION_REGISTRY_HOME = home.path('deep'.repeat(30));
    await openWindow(home, 'accepted');
    const [window] = (await findWindows(home.env)).others;
    const question = {
      kind: 'purge' as const,
      message: '',
      consequence: '',
      lines: [],
      action: '',
      irreversible: true,
    };
    const ask = (token: string) =>
      askWindow({ ...window, token }, question, 'x', new AbortController().signal);
    assert.deepEqual([await ask('wrong'), await ask(window.token)], ['cancelled', 'accepted']);
    if (process.platform !== 'win32') assert.equal(fs.statSync(window.socket).mode & 0o077, 0);
  });
});

describe('a client’s form', () => {
  const previews = (home: TestHome) => filesBelow(home.path('.session-registry', 'previews'));

  it('names in its first lines a private file with every session, which goes afterwards', async () => {
    const { home, ids } = await withTrash(3);
    let [content, mode] = ['', 0];
    const onForm = () => {
      const file = forms[0].message.split('\n')[1];
      [content, mode] = [fs.readFileSync(file, 'utf8'), fs.statSync(file).mode];
      return { action: 'decline' as const };
    };
    const { call, forms } = await mcpClient(home, { onForm });
    await call('purge_sessions');
    for (const id of ids) assert.match(content, new RegExp(`"t{190}".*${id} · deleted \\d{4}-`));
    assert.deepEqual([isPrivate(mode), previews(home)], [true, []]);
  });

  it('holds one session within the four short lines that Claude Code shows, or else names the file', async () => {
    const { home, store, registry, ids } = await withTrash();
    const { id } = store.session({ title: `Use ${githubToken()}` });
    await registry.delete({ select: byId(id) });
    const poseAs = { name: 'claude-code' };
    const { call, forms } = await mcpClient(home, { onForm: () => ACCEPT, poseAs });
    for (const session_id of [id, ...ids]) await call('purge_session', { session_id });
    const [short, long] = forms.map(({ message }) => message.split('\n'));
    assert.ok(short.length <= 4 && short.every((line) => line.length <= 54));
    assert.match(short.join(' '), new RegExp(`"Use •+" .*${id} · deleted \\d{4}-`));
    assert.match(long[1], /^~[\\/]\.session-registry[\\/]previews[\\/][\w-]+\.txt$/);
  });

  it('is still put up when the file cannot be written, and says so', async () => {
    const { home } = await withTrash(2);
    write(home.path('.session-registry', 'previews'), '');
    const { call, forms } = await mcpClient(home, { onForm: () => ACCEPT });
    assert.equal((await call('purge_sessions')).confirmation, 'accepted');
    assert.match(forms[0].message, /^.*\nThe list could not be saved.*\nSay no unless/);
  });

  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    it(`leaves no file once its server has had a ${signal}`, async () => {
      if (signal === 'SIGTERM') needs('signals that a process can catch');
      const { home } = await withTrash(2);
      const { call, client } = await mcpClient(home, { onForm: () => new Promise(() => {}) });
      const ended = call('purge_sessions').catch(() => undefined);
      await eventually(() => assert.equal(previews(home).length, 1));
      await home.cli('list');
      assert.equal(previews(home).length, 1);
      process.kill((client.transport as StdioClientTransport).pid!, signal);
      await ended;
      if (signal === 'SIGKILL') await home.cli('list');
      assert.deepEqual(previews(home), []);
    });
  }

  it('is not said to be the person’s no, if the client may have answered by itself', async () => {
    const { home } = await withTrash();
    const summaryOf = async (name: string) => {
      const onForm = () => sleep(700, { action: 'decline' as const });
      const { call } = await mcpClient(home, { onForm, poseAs: { name } });
      const { confirmation, summary } = await call('purge_sessions');
      assert.equal(confirmation, 'declined');
      return summary;
    };
    assert.match(await summaryOf('any'), /^The person declined/);
    assert.match(
      await summaryOf('codex-mcp-client'),
      /^Nothing was changed.*perhaps by .* itself.*approvals are off.*sidebar/,
    );
  });

  it('gives way to a window for less than the minute after which an older Codex gives up in silence', async () => {
    const { home, ids, trashed } = await withTrash();
    const [asked, late] = [Promise.withResolvers<void>(), Promise.withResolvers<Answer>()];
    const listener = await WindowListener.open(home.env, {
      ask: () => (asked.resolve(), late.promise),
      deleted() {},
    });
    home.onDispose(() => listener.dispose());
    await listener.announce({ focusedAt: 1, terminalPids: [] });
    const poseAs = { name: 'codex-mcp-client', version: '0.137.0' };
    const { call } = await mcpClient(home, { poseAs, patienceMs: 600_000 });
    mock.timers.enable({ apis: ['setTimeout'] });
    try {
      const answered = call('purge_sessions');
      await asked.promise;
      mock.timers.tick(55_000);
      late.resolve('accepted');
      assert.equal((await answered).confirmation, 'cancelled');
    } finally {
      mock.timers.reset();
    }
    assert.deepEqual(await trashed(), ids);
  });
});
