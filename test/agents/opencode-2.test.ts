import assert from 'node:assert/strict';
import { once } from 'node:events';
import { newHome, type TestHome } from '../support/home';
import { becomes, outcomeOf } from './observing';
import { realOpenCode2 } from './real-opencode-2';
import { threePromises } from './scenario';
import { openTerminal } from './terminal';

const listed = async (home: TestHome) =>
  (await home.registry().list()).sessions.map(({ sessionId }) => sessionId);

describe('the real OpenCode 2', function () {
  this.timeout(900_000);

  describe('fresh', () =>
    threePromises(async (home) => {
      const { converse, startService, ownList, work, resume, remove } = await realOpenCode2(home);
      await startService();
      return {
        create: (canary, name) => converse('--title', name, `${work(canary)} ${canary}`),
        ownList,
        resume,
        remove,
      };
    }));

  describe('upgraded from the real 1.x', () =>
    threePromises(async (home) => {
      const { old, model, converse, upgrade, ownList, work, resume, remove } =
        await realOpenCode2(home);
      const begun: Record<string, string> = {};
      for (const [canary, name] of [
        ['CANARY-neighbour', 'The neighbour'],
        ['CANARY-main', 'CANARY-main name'],
      ]) {
        const cue = model.script(old.longOutput(canary));
        begun[canary] = await old.converse('--title', name, `${cue} ${canary}`);
      }
      await upgrade(begun['CANARY-neighbour']);
      return {
        create: (canary) => converse('--session', begun[canary], `${work(canary)} ${canary}`),
        ownList,
        resume,
        remove,
      };
    }));

  it('offers what its own delete leaves of a migrated session, and holds back one deleted before', async () => {
    const home = newHome();
    const { old, run, converse, upgrade } = await realOpenCode2(home);
    const [early, migrated] = [await old.converse('Early'), await old.converse('CANARY-main')];
    assert.equal((await outcomeOf(home, 'delete', early)).outcome, 'deleted');
    await upgrade(migrated);
    assert.match(
      JSON.stringify(await outcomeOf(home, 'restore', early)),
      /"failed".*before OpenCode 2/,
    );
    assert.match((await home.registry().read({ ref: { id: early } })).messages[0].text, /Early/);

    const [fresh, downgraded] = [await converse('New'), await old.converse('In 1.x again')];
    await run('session', 'delete', migrated);
    assert.deepEqual(await listed(home), [downgraded, fresh]);
    const { groups } = await home.registry().suggest();
    const leftovers = groups.find(({ id }) => id === 'leftovers')!.sessions;
    assert.deepEqual(
      leftovers.map(({ sessionId }) => sessionId),
      [migrated],
    );
    assert.equal((await outcomeOf(home, 'cleanup', 'leftovers')).outcome, 'deleted');
    assert.equal((await outcomeOf(home, 'purge', migrated)).outcome, 'purged');
    assert.deepEqual(home.traces('CANARY-main'), []);
  });

  it('is read and renamed, comes back past the session that `-s` makes, and goes whole with its fork', async () => {
    const home = newHome();
    const { run, converse, startService, ownList, work, resume } = await realOpenCode2(home);
    await startService();
    const id = await converse(`${work('CANARY-main')} CANARY-main`);
    const registry = home.registry();
    const { messages } = await registry.read({ ref: { id } });
    const call = ['tool-call', 'tool-result'];
    const child = ['note', 'user', 'assistant'].map((role) => `subagent ${role}`);
    assert.deepEqual(
      messages.map(({ role, subagent }) => (subagent ? `subagent ${role}` : role)),
      ['user', ...call, 'tool-result', ...call, 'tool-call', ...child, 'tool-result', 'assistant'],
    );
    assert.equal((await registry.search({ text: 'canary-main TASK' })).sessions[0].sessionId, id);
    assert.equal(await registry.rename({ ref: { id }, title: 'A new name' }), 'natively');
    assert.match(await ownList(), /A new name/);
    assert.doesNotMatch(JSON.stringify(await registry.doctor()), /not known/);

    const { deletionId } = await outcomeOf(home, 'delete', id);
    await run('run', '--session', id, 'Too late');
    assert.equal((await outcomeOf(home, 'restore', id)).code, 'session/restore-conflict');
    const usurper = await outcomeOf(home, 'delete', id);
    assert.equal((await outcomeOf(home, 'purge', usurper.deletionId)).outcome, 'purged');
    assert.equal((await outcomeOf(home, 'restore', deletionId)).outcome, 'restored');
    assert.match((await resume(id)) ?? '', /CANARY-main[^]*again/);

    const fork = await converse('--session', id, '--fork', 'onwards');
    const { remaining, blobResults } = await outcomeOf(home, 'delete', id, '--purge');
    assert.match(JSON.stringify(remaining), new RegExp(fork));
    assert.equal(blobResults[0].outcome, 'skipped_shared');
    assert.match((await resume(fork)) ?? '', /CANARY-main/);
    assert.equal((await outcomeOf(home, 'delete', fork, '--purge')).outcome, 'purged');
    assert.deepEqual(home.traces('CANARY-main'), []);
  });

  it('is busy while the service works with no client, and closed once that has been killed', async () => {
    const home = newHome();
    const { model, program, cwd, startService } = await realOpenCode2(home);
    const service = await startService();
    const client = home.spawn(program, ['run', model.script('hang')], { cwd, stdio: 'ignore' });
    const id = await becomes(home, 'busy');
    client.kill('SIGKILL');
    await once(client, 'exit');
    assert.equal((await outcomeOf(home, 'delete', id, '--force')).code, 'session/delete-active');
    service.kill('SIGKILL');
    await becomes(home, 'closed');
    assert.equal((await outcomeOf(home, 'delete', id)).outcome, 'deleted');
  });

  it('is resumed in the terminal interface, whose prompt history and tab a purge clears', async () => {
    const home = newHome();
    const { model, program, cwd, converse, startService } = await realOpenCode2(home);
    await startService();
    const id = await converse(
      '--title',
      'CANARY-main',
      model.script({ text: 'An earlier reply.' }),
    );
    const resumption = await home.registry().resumption({ id });
    assert.ok('program' in resumption);
    const terminal = openTerminal(home, cwd, [program, ...resumption.args]);
    await terminal.shows(/An earlier reply/);
    await terminal.type(`${model.script({ text: 'All finished.' })} CANARY-main`);
    await terminal.shows(/All finished/);
    await becomes(home, 'unknown');
    assert.match(
      home.traces('CANARY-main').join(),
      /tabs\.json.*prompt-history|prompt-history.*tabs\.json/,
    );
    await terminal.close();
    await becomes(home, 'closed');
    const { outcome, cleanupPending } = await outcomeOf(home, 'delete', id, '--purge');
    assert.deepEqual([outcome, cleanupPending, home.traces('CANARY-main')], ['purged', false, []]);
  });
});
