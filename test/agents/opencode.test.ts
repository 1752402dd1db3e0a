import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { Remaining } from '../../src/model/result';
import { read } from '../support/files';
import { newHome } from '../support/home';
import { eventually } from '../support/wait';
import { becomes, outcomeOf } from './observing';
import { realOpenCode } from './opencode-driver';
import { threePromises } from './scenario';
import { openTerminal } from './terminal';

describe('the real OpenCode', function () {
  this.timeout(600_000);

  threePromises(async (home) => {
    const { model, converse, longOutput, ownCommands } = await realOpenCode(home);
    return {
      create(canary, name) {
        const task = { description: 'Look', prompt: `${canary} task`, subagent_type: 'general' };
        const todos = [{ content: canary, status: 'pending', priority: 'high' }];
        const cue = model.script(
          longOutput(canary),
          { tool: 'todowrite', input: { todos } },
          { tool: 'task', input: task },
        );
        return converse('--title', name, `${cue} ${canary}`);
      },
      ...ownCommands,
    };
  });

  it('is read, searched and renamed, names a fork at the purge, and leaves nothing once that is purged too', async () => {
    const home = newHome();
    const { model, run, converse, longOutput } = await realOpenCode(home);
    const cue = model.script(longOutput('CANARY-main'), { text: 'All finished.' });
    const id = await converse(`${cue} CANARY-main`);
    const registry = home.registry();
    const { messages } = await registry.read({ ref: { id } });
    assert.deepEqual(
      messages.map(({ role }) => role),
      ['user', 'tool-call', 'tool-result', 'tool-result', 'assistant'],
    );
    // OpenCode may stop reading when the command ends, so how much it saves varies.
    const saved = read(/saved to: (\S+)/.exec(messages[2].text)![1]);
    const { text, omitted = 0 } = messages[3];
    assert.ok(saved.length > messages[2].text.length && saved.startsWith(text));
    assert.equal(text.length + omitted, saved.length, 'the whole output follows its preview');
    assert.match(messages[0].text, /CANARY-main/);
    assert.equal(messages[4].text, 'All finished.');
    assert.equal((await registry.search({ text: 'all FINISHED' })).sessions[0].sessionId, id);
    assert.equal(await registry.rename({ ref: { id }, title: 'A new name' }), 'natively');
    assert.match((await run('session', 'list')).stdout, /A new name/);

    const fork = await converse('--session', id, '--fork', 'again');
    const { remaining, blobResults } = await outcomeOf(home, 'delete', id, '--purge');
    assert.ok(remaining.some(({ why }: Remaining) => why.includes(fork)));
    assert.equal(blobResults[0].outcome, 'skipped_shared');
    assert.equal((await outcomeOf(home, 'delete', fork, '--purge')).outcome, 'purged');
    assert.deepEqual(home.traces('CANARY-main'), []);
  });

  it('is busy during a reply and is not ended, and is closed once it has been killed', async () => {
    const home = newHome();
    const { model, program, cwd } = await realOpenCode(home);
    const child = home.spawn(program, ['run', model.script('hang')], { cwd, stdio: 'ignore' });
    const id = await becomes(home, 'busy');
    assert.equal((await outcomeOf(home, 'delete', id, '--force')).code, 'session/delete-active');
    assert.ok(child.kill('SIGKILL'));
    await once(child, 'exit');
    await becomes(home, 'closed');
    assert.equal((await outcomeOf(home, 'delete', id)).outcome, 'deleted');
  });

  it('is resumed and may be open in the terminal interface, whose prompt history a purge clears', async () => {
    const home = newHome();
    const { model, program, cwd, converse } = await realOpenCode(home);
    const begun = await converse(model.script({ text: 'An earlier reply.' }));
    const resumption = await home.registry().resumption({ id: begun });
    assert.ok('program' in resumption);
    const terminal = openTerminal(home, cwd, [program, ...resumption.args]);
    await terminal.shows(/An earlier reply/);
    await terminal.type(`${model.script({ text: 'All finished.' })} CANARY-main`);
    await terminal.shows(/All finished/);
    const id = await becomes(home, 'unknown');
    assert.equal(id, begun);
    assert.match(home.traces('CANARY-main').join(), /prompt-history/);
    assert.equal((await outcomeOf(home, 'delete', id)).code, 'session/delete-live');
    const { outcome, cleanupPending } = await outcomeOf(home, 'delete', id, '--force', '--purge');
    assert.deepEqual([outcome, cleanupPending], ['purged', true]);
    await terminal.type('/exit');
    await eventually(async () => assert.deepEqual((await home.json('doctor')).pendingCleanups, []));
    assert.deepEqual(home.traces('CANARY-main'), []);
  });
});
