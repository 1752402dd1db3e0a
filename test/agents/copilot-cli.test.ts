import assert from 'node:assert/strict';
import fs from 'node:fs';
import { processTable } from '../../src/system/processes';
import { byId, YES } from '../support/answers';
import { read } from '../support/files';
import { newHome } from '../support/home';
import { offeredAs } from '../support/verdicts';
import { eventually } from '../support/wait';
import { becomes, outcomeOf } from './observing';
import { realCopilot } from './real-copilot';
import { threePromises } from './scenario';

const bash = (command: string) => ({ tool: 'bash', input: { command, description: 'Run' } });

describe('the real Copilot CLI', () => {
  threePromises(async (home) => {
    const copilot = await realCopilot(home);
    return {
      create(canary, name) {
        const cue = copilot.model.script(bash(`yes ${canary} | head -n 9000`));
        return copilot.converse(`${cue} ${canary}`, '--name', name);
      },
      ownList: () => copilot.ask('session.list'),
      remove: (sessionId) => copilot.ask('session.delete', { sessionId }),
      async resume(id) {
        const { status } = await copilot.run(`--resume=${id}`, '-p', 'again');
        return status === 0 ? copilot.model.lastRequest : undefined;
      },
    };
  });

  it('is read, searched and resumed, is busy in a headless run, and is stopped on confirmation', async () => {
    const home = newHome();
    const copilot = await realCopilot(home);
    const registry = home.registry();
    const task = { agent_type: 'explore', name: 'look', description: 'Look', mode: 'sync' };
    const delegated = copilot.model.script(bash('echo aside-$((6 * 7))'), { text: 'Looked.' });
    const first = copilot.model.script(bash('echo output-$((6 * 7))'), {
      tool: 'task',
      input: { ...task, prompt: delegated },
    });
    const id = await copilot.converse(`${first} CANARY-busy`);
    const { messages } = await registry.read({ ref: { id } });
    assert.deepEqual(
      messages.map(
        ({ role, tool, text, subagent }) => `${subagent ? '> ' : ''}${role} ${tool ?? text}`,
      ),
      [
        `user ${first} CANARY-busy`,
        'tool-call bash',
        'tool-result bash',
        'tool-call task',
        `> user ${delegated}`,
        '> tool-call bash',
        '> tool-result bash',
        '> assistant Looked.',
        'tool-result task',
        'assistant Done.',
      ],
    );
    for (const text of ['canary-BUSY', 'output-42', 'aside-42'])
      assert.equal((await registry.search({ text })).sessions[0]?.sessionId, id, text);

    const resumption = await registry.resumption({ id });
    assert.ok('args' in resumption);
    const cue = copilot.model.script('hang');
    const working = copilot.run(...resumption.args, '-p', cue);
    await eventually(() => assert.ok(copilot.model.lastRequest.includes(cue)), 90_000);
    assert.match(copilot.model.lastRequest, /CANARY-busy/);
    await becomes(home, 'busy', /CANARY-busy/);
    assert.equal((await outcomeOf(home, 'delete', id)).code, 'session/delete-active');
    const purged = await outcomeOf(home, 'delete', id, '--force', '--purge');
    assert.deepEqual([purged.outcome, purged.remaining], ['purged', []]);
    await working;
    assert.deepEqual(home.traces('ary-busy'), []);
  });

  it('leaves rows after its own delete, which are suggested and purged', async () => {
    const home = newHome();
    const copilot = await realCopilot(home);
    const id = await copilot.converse('CANARY-left');
    await copilot.ask('session.delete', { sessionId: id });
    assert.match(home.traces('ary-left').join(), /session-store/);
    const registry = home.registry();
    await eventually(async () => {
      const { sessions } = (await registry.suggest()).groups.find(
        (group) => group.id === 'leftovers',
      )!;
      assert.deepEqual(
        sessions.map(({ title }) => title),
        ['Leftovers of “CANARY-left”'],
      );
    });
    await registry.delete({ select: { group: byId(id) }, purge: true }, YES);
    assert.deepEqual(home.traces('ary-left'), []);
  });

  it('keeps the turns of a session whose folder another tool removed, which are read', async () => {
    const home = newHome();
    const id = await (await realCopilot(home)).converse('CANARY-left');
    fs.rmSync(home.path('.copilot', 'session-state', id), { recursive: true });
    await eventually(async () =>
      assert.deepEqual(await offeredAs(home.registry(), id), ['prompts']),
    );
    const { messages } = await home.registry().read({ ref: { id } });
    assert.deepEqual(
      messages.map(({ text }) => text),
      ['CANARY-left', 'Done.'],
    );
  });

  it('has a project again once it is resumed in the folder that was moved', async () => {
    const home = newHome();
    const { converse, program, cwd } = await realCopilot(home);
    const id = await converse('Hello');
    fs.renameSync(cwd, `${cwd}-moved`);
    assert.deepEqual(await offeredAs(home.registry(), id), ['project-gone']);
    await home.run(program, ['-s', `--resume=${id}`, '-p', 'again'], { cwd: `${cwd}-moved` });
    assert.deepEqual(await offeredAs(home.registry(), id), []);
  });

  it('is never ended while it holds two sessions, and leaves no trace of either after a kill', async () => {
    const home = newHome();
    const copilot = await realCopilot(home);
    const terminal = await copilot.interactive();
    const cue = copilot.model.script(bash('yes CANARY-main | head -n 9000'), {
      text: 'All finished with CANARY-main.',
    });
    await terminal.type(`${cue} CANARY-main`);
    await terminal.shows(/All finished/);
    const id = await becomes(home, 'open', /CANARY-main/);
    await terminal.type('/rename CANARY-main name');
    await becomes(home, 'open', /CANARY-main name/);
    await terminal.type('/new');
    await becomes(home, 'open', /Untitled/);
    const hanging = copilot.model.script(bash('yes CANARY-second | head -n 9000'), 'hang');
    await terminal.type(`${hanging} CANARY-second`);
    const second = await becomes(home, 'busy', /CANARY-second/);
    await eventually(() => assert.match(copilot.model.lastRequest, /CANARY-second.*Saved to/));
    const events = home.path('.copilot', 'session-state', second, 'events.jsonl');
    await eventually(() => assert.match(read(events), /Saved to/));

    const refusal = await outcomeOf(home, 'delete', id, '--force');
    assert.match(refusal.reason, /1 other session open/);
    const pid = Number(/pid (\d+)/.exec(refusal.reason)![1]);
    assert.ok(fs.existsSync(home.path('.copilot', 'session-state', id, `inuse.${pid}.hold`)));
    assert.equal(await processTable(home.env).cwdOf(pid), copilot.cwd);
    process.kill(pid, 'SIGKILL');
    await becomes(home, 'closed', /CANARY-main/);

    const holders = home.traces('CANARY-main').join('\n');
    for (const place of ['command-history', 'process-', 'session-store'])
      assert.ok(holders.includes(place), place);
    const purged = await outcomeOf(home, 'delete', id, '--purge');
    assert.deepEqual([purged.outcome, purged.cleanupPending], ['purged', false]);
    assert.deepEqual(home.traces('ary-main'), []);
    const [{ path: log }, ...more] = purged.remaining;
    assert.deepEqual(more, []);
    assert.match(read(log), /CANARY-second/);
    assert.match(read(home.path('.copilot', 'command-history-state.json')), /CANARY-second/);

    assert.match(home.traces('CANARY-second').join(), /copilot-tool-output/);
    assert.deepEqual((await outcomeOf(home, 'delete', second, '--purge')).remaining, []);
    assert.deepEqual(home.traces('ary-second'), []);
  });

  it('is ended on confirmation when it holds one session', async () => {
    const home = newHome();
    const copilot = await realCopilot(home);
    const terminal = await copilot.interactive();
    await terminal.type(`${copilot.model.script({ text: 'All finished.' })} CANARY-open`);
    await terminal.shows(/All finished/);
    const id = await becomes(home, 'open', /CANARY-open/);
    assert.equal((await outcomeOf(home, 'delete', id)).code, 'session/delete-live');
    const purged = await outcomeOf(home, 'delete', id, '--force', '--purge');
    assert.deepEqual([purged.outcome, purged.remaining], ['purged', []]);
    await terminal.ends();
    assert.deepEqual(home.traces('ary-open'), []);
  });
});
