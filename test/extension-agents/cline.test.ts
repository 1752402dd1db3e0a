import assert from 'node:assert/strict';
import fs from 'node:fs';
import type { Remaining } from '../../src/model/result';
import { gitIn } from '../support/git';
import { newHome } from '../support/home';
import { madeUp } from '../support/key-corpus';
import { linesOf } from '../support/reading';
import { becomes, outcomeOf } from '../agents/observing';
import { realCline } from '../agents/real-cline';
import { threePromises } from '../agents/scenario';

const shell = (command: string) => ({ tool: 'run_commands', input: { commands: [command] } });

describe('the real Cline', () => {
  threePromises(async (home) => {
    const { model, converse, resume, run } = await realCline(home);
    return {
      async create(canary, name) {
        const id = await converse(`${model.script(shell(`echo ${canary}`))} ${canary}`);
        await run('history', 'update', '--session-id', id, '--title', name);
        return id;
      },
      ownList: () => run('history', '--json'),
      remove: (id) => run('history', 'delete', '--session-id', id),
      resume,
    };
  });

  it('is in use until its hub ends, then is read, redacted, resumed and purged with its team, but for its checkpoints', async () => {
    const home = newHome();
    const { model, cwd, converse, openInHub, say, run } = await realCline(home);
    const git = gitIn(home, cwd);
    git('init', '-q');
    git('add', '.');
    git('config', 'user.name', 'Dev');
    git('config', 'user.email', 'dev@example.com');
    git('commit', '-qm', 'Begin');
    // A checkpoint of a clean tree is only the hash of its commit.
    fs.appendFileSync(home.path('projects', 'shop', 'cart.js'), 'changed\n');
    await converse('Untouched session');
    const key = madeUp('ghp_{a36}');
    const cue = model.script(
      shell(`echo ${key} first-output`),
      { tool: 'spawn_agent', input: { systemPrompt: 'Help.', task: 'CANARY-main look' } },
      { tool: 'team_spawn_teammate', input: { agentId: 'bob', rolePrompt: 'CANARY-main role' } },
      { tool: 'team_run_task', input: { agentId: 'bob', task: 'CANARY-main build' } },
    );
    const id = await converse(`${cue} CANARY-main`);
    const resumption = await home.registry().resumption({ id });
    assert.ok('program' in resumption);
    const terminal = await openInHub(...resumption.args);
    await terminal.shows(/❯ RUN-/);
    await becomes(home, 'unknown', /CANARY-main/);
    await say(terminal, `CANARY-main with ${key}`);
    await terminal.type('/quit');
    await terminal.ends();
    await becomes(home, 'closed', /Untouched/);
    const refusal = await outcomeOf(home, 'delete', id);
    assert.deepEqual(
      [refusal.code, /cline hub stop/.test(refusal.reason)],
      ['session/delete-live', true],
    );
    await run('hub', 'stop');
    await becomes(home, 'closed', /CANARY-main/);

    assert.match(
      (await linesOf(home, id)).join('\n'),
      /^user: RUN.*spawn_agent.*\[agent_[^\n]*look\n.*team_run_task.*\[bob__[^\n]*build.*main with/s,
    );
    for (const format of ['json', 'markdown']) fs.rmSync(home.path(`export.${format}`));
    for (const place of ['hub-events', 'session-search', 'teams.db', 'user_input_history'])
      assert.match(home.traces('CANARY-main').join(), new RegExp(place));
    const redaction = await outcomeOf(home, 'redact', id);
    assert.deepEqual([redaction.outcome, home.traces(key.slice(-16))], ['redacted', []]);
    assert.match(JSON.stringify(redaction.remaining), /as they were streamed/);
    // As before, in the hub: without one, the terminal showed no history of this session with a team.
    const resumed = await openInHub('--id', id);
    await resumed.shows(/❯ RUN-/);
    await say(resumed, 'again');
    await resumed.close();
    await run('hub', 'stop');
    await becomes(home, 'closed', /CANARY-main/);
    assert.match(model.lastRequest, /REDACTED_+ first-output.*with REDACTED_+.*again/s);
    assert.deepEqual(model.refusals, []);

    const refs = git('for-each-ref');
    assert.match(refs, new RegExp(`refs/cline/checkpoints/${id}/`));
    const { outcome, remaining } = await outcomeOf(home, 'delete', id, '--purge');
    assert.deepEqual(
      [outcome, remaining.map(({ path }: Remaining) => path)],
      ['purged', [home.path('projects', 'shop', '.git')]],
    );
    assert.deepEqual([home.traces('ary-main'), git('for-each-ref')], [[], refs]);
  });
});
