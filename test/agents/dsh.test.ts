import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { byId, YES } from '../support/answers';
import { filesBelow, read } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { exportsOf } from '../support/reading';
import { eventually } from '../support/wait';
import { realDsh } from './real-dsh';
import { threePromises } from './scenario';

const PIXEL = {
  type: 'image',
  mediaType: 'image/png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
};

const printing = (word: string) => ({
  tool: 'bash',
  input: { command: `yes ${word} | head -n 20000`, description: 'Print' },
});

const outcomeOf = async (home: TestHome, ...args: string[]) =>
  (await home.json(...args)).outcomes[0];

describe('the real DeepSeek Harness', function () {
  this.timeout(600_000);

  threePromises(async (home) => {
    const { model, withHost } = await realDsh(home);
    return {
      create: (canary, title) =>
        withHost(async (host) => {
          const sessionId = await host.create();
          const cue = model.script(printing(canary), {
            tool: 'subagent',
            input: { description: 'Look', prompt: `${canary} task`, run_in_background: false },
          });
          await host.prompt(sessionId, `${canary} ${cue}`);
          await host.call('session.rename', { sessionId, title });
          const shown = await home.json('show', sessionId);
          assert.equal(shown.subagents.length, 1);
          for (const folder of ['dsh-spill-', 'dsh-subprocess-']) {
            const spilled = home.traces(canary).some((file) => file.includes(folder));
            assert.ok(spilled, `nothing in ${folder}: ${model.lastRequest.slice(-2000)}`);
          }
          return sessionId;
        }),
      ownList: () =>
        withHost(async ({ call }) =>
          JSON.stringify([await call('session.list'), await call('workspace.list')]),
        ),
      resume: (sessionId) =>
        withHost(async (host) => {
          if (!(await host.attempt('session.history', { sessionId })).ok) return undefined;
          await host.prompt(sessionId, 'Go on.');
          return model.lastRequest;
        }),
    };
  });

  it('is read and searched, finds a restored session in its workspace and archive, and a fork keeps its image and spill', async () => {
    const home = newHome();
    const { model, withHost } = await realDsh(home);
    const { id, fork, workspaces } = await withHost(async (host) => {
      const sessionId = await host.create();
      const cue = model.script(printing('CANARY-spill'), { text: 'All finished.' });
      await host.prompt(sessionId, `${cue} Print it.`, PIXEL);
      const forked = await host.call('session.fork', { sessionId });
      await host.call('workspace.archiveSession', { sessionId });
      return {
        id: sessionId,
        fork: forked.sessionId,
        workspaces: await host.call('workspace.list'),
      };
    });
    const blobs = () => [
      ...filesBelow(home.path('.dsh', 'attachments')),
      ...home.traces('CANARY-spill').filter((file) => file.startsWith(home.path('tmp'))),
    ];
    const before = blobs();
    assert.equal(before.length, 3);

    const registry = home.registry();
    const { messages } = await registry.read({ ref: { id } });
    assert.match(messages.map(({ role, tool }) => tool ?? role).join(), /^user(,bash)+,assistant$/);
    // The result names the command's full output, and then the spill.
    const [full, spill] = [/dsh-subprocess-/, /dsh-spill-/].map((name) =>
      read(before.find((file) => name.test(file))!),
    );
    const exported = (await exportsOf(home, id)).messages.slice(3, -1).map(({ text }) => text);
    assert.ok(exported.join('') === full + spill);
    assert.match(messages[0].text, /Print it\.\n\[image\]/);
    assert.deepEqual(messages[0].images, [{ mediaType: 'image/png' }]);
    assert.equal(messages.at(-1)!.text, 'All finished.');
    const { sessions } = await registry.search({ text: 'all FINISHED' });
    assert.deepEqual(sessions.map(({ sessionId }) => sessionId).sort(), [id, fork].sort());

    assert.equal((await outcomeOf(home, 'delete', id)).outcome, 'deleted');
    assert.ok(!read(home.path('.dsh', 'storages', 'workspace.json')).includes(id));
    assert.equal((await outcomeOf(home, 'restore', id)).outcome, 'restored');
    assert.deepEqual(await withHost(({ call }) => call('workspace.list')), workspaces);

    const { remaining } = await outcomeOf(home, 'delete', id, '--purge', '--yes');
    assert.ok(remaining.some((place: { path: string }) => path.basename(place.path) === fork));
    assert.deepEqual(blobs(), before);
    await withHost((host) => host.prompt(fork, 'Go on.'));
    assert.match(model.lastRequest, /data:image\/png/);
    assert.equal((await outcomeOf(home, 'delete', fork, '--purge', '--yes')).outcome, 'purged');
    assert.deepEqual(blobs(), []);
  });

  it('is never ended, and what it writes back after a purge goes once it has quit', async () => {
    const home = newHome();
    const host = await (await realDsh(home)).start();
    const id = await host.create();
    await host.prompt(id, 'CANARY-main');
    await host.call('session.rename', { sessionId: id, title: 'CANARY-main name' });
    const cache = home.path('.dsh', 'storages', 'session_projcache.json');
    await eventually(() => assert.match(read(cache), /CANARY-main name/), 120_000);
    assert.equal((await home.json('show', id)).activity, 'unknown');
    const refusal = await outcomeOf(home, 'delete', id);
    assert.equal(refusal.code, 'session/delete-live');
    assert.ok(refusal.reason.includes(`pid ${host.pid}`));

    const purged = await outcomeOf(home, 'delete', id, '--force', '--purge', '--yes');
    assert.deepEqual([purged.outcome, purged.cleanupPending], ['purged', true]);
    await host.prompt(await host.create(), 'Another');
    await eventually(() => assert.match(read(cache), /CANARY-main name/), 120_000);
    await host.stop();
    assert.deepEqual((await home.json('doctor')).pendingCleanups, []);
    assert.deepEqual([home.traces('CANARY-main'), home.traces(id)], [[], []]);
  });

  it('starts with its other session once the leftovers of a removed folder are purged', async () => {
    const home = newHome();
    const { withHost } = await realDsh(home);
    const [gone, kept] = await withHost(async (host) => {
      const ids = [await host.create(), await host.create()];
      for (const id of ids) await host.prompt(id, 'Hello');
      return ids;
    });
    const registry = home.registry();
    fs.rmSync((await home.json('show', gone)).location, { recursive: true });
    const { groups } = await registry.suggest();
    assert.deepEqual(
      groups.flatMap(({ id, sessions }) => sessions.map(({ sessionId }) => [id, sessionId])),
      [['leftovers', gone]],
    );
    await registry.delete({ select: { group: byId(gone) }, purge: true }, YES);
    assert.deepEqual(home.traces(gone), []);
    const workspaces = await withHost(({ call }) => call('workspace.list'));
    assert.ok(JSON.stringify(workspaces).includes(kept));
  });

  it('may have its session open during a headless run', async () => {
    const home = newHome();
    const { model, program, cwd } = await realDsh(home);
    const run = home.spawn(program, ['--profile', 'headless', model.script('hang')], { cwd });
    const activities = async () =>
      (await home.json('list')).sessions.map(({ activity }: { activity: string }) => activity);
    await eventually(() => assert.ok(model.requests.length > 0), 120_000);
    await eventually(async () => assert.deepEqual(await activities(), ['unknown']));
    run.kill('SIGKILL');
    await eventually(async () => assert.deepEqual(await activities(), ['closed']));
  });
});
