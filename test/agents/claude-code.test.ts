import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../../src/model/result';
import { processTable } from '../../src/system/processes';
import { read, write } from '../support/files';
import { newHome } from '../support/home';
import { linesOf } from '../support/reading';
import { eventually } from '../support/wait';
import { becomes, verdict } from './observing';
import { PERMISSIONS, realClaude } from './real-claude';
import { openTerminal } from './terminal';

describe('the real Claude Code', () => {
  it('cannot resume a deleted session, resumes a restored one, and keeps no trace of a purged one', async () => {
    const home = newHome();
    const claude = await realClaude(home);
    const neighbour = await claude.converse('CANARY-neighbour');
    const cart = path.join(claude.cwd, 'cart.js');
    const cue = claude.model.script(
      { tool: 'Read', input: { file_path: cart } },
      { tool: 'Edit', input: { file_path: cart, old_string: 'total', new_string: 'CANARY-main' } },
      { tool: 'TaskCreate', input: { subject: 'CANARY-main task', description: 'CANARY-main' } },
      {
        tool: 'Agent',
        input: {
          description: 'Look',
          prompt: 'CANARY-main subagent',
          subagent_type: 'general-purpose',
        },
      },
      { tool: 'Bash', input: { command: 'yes CANARY-main | head -n 9000' } },
      { text: 'All finished.' },
    );
    const id = randomUUID();
    const terminal = openTerminal(home, claude.cwd, [
      claude.program,
      '--session-id',
      id,
      ...PERMISSIONS,
    ]);
    await terminal.shows(/❯/);
    await terminal.type(`${cue} CANARY-main fix the cart`);
    await terminal.shows(/All finished/);
    await becomes(home, 'open');
    assert.equal(await verdict(home, 'delete', id, '--yes'), 'session/delete-live');
    const holders = home.traces('CANARY-main').join('\n');
    for (const place of ['history.jsonl', 'subagents', 'tasks', 'tool-results'])
      assert.ok(holders.includes(place), place);
    assert.ok(fs.existsSync(home.path('.claude', 'file-history', id)));

    const [deleted] = (await home.json('delete', id, '--force', '--yes')).outcomes;
    assert.deepEqual(
      [deleted.outcome, deleted.deletedAgents.length, deleted.deletedTodos],
      ['deleted', 1, 1],
    );
    await terminal.ends();
    assert.equal((await claude.run('-p', 'again', '--resume', id)).status, 1);

    const registry = home.registry();
    const roles = (await registry.read({ ref: { id } })).messages.map(
      ({ role, tool }) => tool ?? role,
    );
    assert.match(roles.join(' '), /user.* Read Read Edit Edit .*Bash Bash .*assistant/);
    assert.equal((await home.json('search', 'canary-MAIN subagent', '--trash')).total, 1);

    assert.equal(await verdict(home, 'restore', id), 'restored');
    assert.equal(await registry.rename({ ref: { id }, title: 'Our name' }), 'natively');
    assert.equal((await claude.run('-p', 'by name', '--resume', 'Our name')).status, 0);
    assert.match(claude.model.lastRequest, /CANARY-main fix the cart[^]*by name/);
    assert.equal((await claude.run('-p', 'again', '--resume', id)).status, 0);
    assert.match(claude.model.lastRequest, /CANARY-main fix the cart[^]*All finished[^]*again/);

    assert.equal(await verdict(home, 'delete', id), 'deleted');
    assert.equal(await verdict(home, 'purge', id, '--yes'), 'purged');
    assert.deepEqual(home.traces('CANARY-main'), [cart]);
    assert.equal(read(cart), 'CANARY-main\n');
    assert.equal((await claude.run('-p', 'again', '--resume', neighbour)).status, 0);
    assert.match(claude.model.lastRequest, /CANARY-neighbour/);
  });

  it('is read as it went: a prompt during a turn, commands, a rewind and a compaction', async () => {
    const home = newHome();
    const claude = await realClaude(home);
    const id = randomUUID();
    const terminal = openTerminal(home, claude.cwd, [
      claude.program,
      '--session-id',
      id,
      ...PERMISSIONS,
    ]);
    const waits = claude.model.script(
      { tool: 'Bash', input: { command: 'touch begun; until [ -e go ]; do sleep 0.1; done' } },
      { text: 'Waited.' },
    );
    const say = async (typed: string, answer: RegExp) => {
      await terminal.type(typed);
      await terminal.shows(answer);
      await becomes(home, 'open');
    };
    await terminal.shows(/❯/);
    await terminal.type(`${waits} see src/__init__.py`);
    await eventually(() => assert.ok(fs.existsSync(path.join(claude.cwd, 'begun'))));
    await terminal.type('typed meanwhile');
    await terminal.shows(/queued/);
    write(path.join(claude.cwd, 'go'));
    await becomes(home, 'open');
    await say('!echo $((6 * 7))', /⎿\s+42/);
    const wrong = `${claude.model.script({ text: 'Floated.' })} use floats`;
    await say(wrong, /Floated/);
    await terminal.type('/rewind');
    await terminal.shows(/current/);
    terminal.press('Up');
    await sleep(500);
    terminal.press('Enter');
    await terminal.shows(/Restore conversation/);
    terminal.press('Enter');
    await eventually(() => assert.doesNotMatch(terminal.screen(), /Restore conversation|Floated/));
    await say(' no, cents', /floats no, cents/);
    await say('/compact', /Compacted/);

    const lines = await eventually(async () => {
      const written = await linesOf(home, id);
      assert.ok(written.includes('user: /compact'));
      return written;
    });
    assert.deepEqual(
      lines.filter((line) => /^user|undone\]/.test(line)),
      [
        `user: ${waits} see src/__init__.py`,
        'user: typed meanwhile',
        'user: !echo $((6 * 7))',
        `user [undone]: ${wrong}`,
        'assistant [undone]: Floated.',
        `user: ${wrong} no, cents`,
        'user: /compact',
      ],
    );
    assert.ok(lines.includes('note: 42'));
    assert.doesNotMatch(lines.join(), /<\/?(?:bash|command|local-command)-/);
  });

  it('keeps the tool output that a fork points at until the fork is purged too', async () => {
    const home = newHome();
    const claude = await realClaude(home);
    const command = 'yes filler | head -n 9000; echo CANARY-$((6 * 7))';
    const source = await claude.converse(claude.model.script({ tool: 'Bash', input: { command } }));
    const fork = randomUUID();
    const forking = ['--resume', source, '--fork-session', '--session-id', fork];
    assert.equal((await claude.run('-p', 'go on', ...forking)).status, 0);
    const output = home.traces('CANARY-42').find((file) => file.includes('tool-results'))!;
    assert.ok(claude.model.lastRequest.includes(output));

    assert.equal(await verdict(home, 'delete', source, '--purge', '--yes'), 'purged');
    assert.match(read(output), /CANARY-42/);
    assert.match((await home.cli('export', fork)).stdout, /CANARY-42/);
    assert.equal(await verdict(home, 'delete', fork, '--purge', '--yes'), 'purged');
    assert.deepEqual(home.traces('CANARY-42'), []);
  });

  it('has a running teammate and its lead refused, and the team purged once it has ended', async () => {
    const home = newHome({ CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' });
    const claude = await realClaude(home);
    const neighbour = await claude.converse('CANARY-neighbour');
    const cue = claude.model.script(
      { tool: 'TaskCreate', input: { subject: 'CANARY-team task', description: 'CANARY-team' } },
      { tool: 'Agent', input: { description: 'Look', prompt: 'CANARY-team', name: 'ann' } },
    );
    const lead = randomUUID();
    const options = ['--session-id', lead, '--teammate-mode', 'tmux', ...PERMISSIONS];
    const terminal = openTerminal(home, claude.cwd, [claude.program, ...options]);
    await terminal.shows(/❯/);
    await terminal.type(`${cue} start a team`);
    const sessions = async (): Promise<Session[]> => (await home.json('list')).sessions;
    await eventually(async () => assert.equal((await sessions()).length, 3), 90_000);
    await terminal.close();

    const team = (await sessions()).filter(({ sessionId }) => sessionId !== neighbour);
    for (const { sessionId } of team)
      assert.equal(await verdict(home, 'delete', sessionId, '--yes'), 'session/delete-live');
    assert.equal(await verdict(home, 'delete', neighbour), 'deleted');

    const teammate = (await processTable(home.env).all()).find(({ commandLine }) =>
      commandLine.includes(`--parent-session-id ${lead}`),
    );
    process.kill(teammate!.pid, 'SIGKILL');
    await eventually(async () =>
      assert.ok((await sessions()).every(({ activity }) => activity === 'closed')),
    );
    assert.ok(home.traces('CANARY-team').some((file) => file.includes('tasks/session-')));
    await home.json('delete', ...team.map(({ sessionId }) => sessionId), '--purge', '--yes');
    assert.deepEqual(home.traces('CANARY-team'), []);
    assert.deepEqual(fs.readdirSync(home.path('.claude', 'teams')), []);
  });

  it('is refused while busy, and stopped on confirmation', async () => {
    const home = newHome();
    const claude = await realClaude(home);
    const working = claude.run('-p', claude.model.script('hang'));
    const id = await becomes(home, 'busy');
    assert.equal(await verdict(home, 'delete', id, '--yes'), 'session/delete-active');
    assert.equal(await verdict(home, 'delete', id, '--force'), 'session/delete-active');
    await becomes(home, 'busy');
    assert.equal(await verdict(home, 'delete', id, '--force', '--yes'), 'deleted');
    assert.equal((await working).status, 143);
    assert.equal((await home.json('list')).total, 0);
  });

  it('has a background job stopped so that its daemon does not restart it', async () => {
    const home = newHome();
    const claude = await realClaude(home);
    home.onDispose(() => claude.run('daemon', 'stop', '--any'));
    await claude.run('--bg', `${claude.model.script('hang', 'hang')} CANARY-job`);
    const id = await becomes(home, 'busy');
    assert.equal(await verdict(home, 'delete', id, '--force', '--yes'), 'deleted');
    // A job that was only signalled is back after 8 to 12 seconds.
    await sleep(14_000);
    assert.equal((await home.json('list')).total, 0);
    assert.equal(await verdict(home, 'purge', id, '--yes'), 'purged');
    assert.deepEqual(home.traces('CANARY-job'), []);
  });
});
