import assert from 'node:assert/strict';
import { once } from 'node:events';
import { becomes, outcomeOf } from '../agents/observing';
import { newHome } from '../support/home';
import { eventually } from '../support/wait';
import { realKilo } from '../agents/real-kilo';
import { threePromises } from '../agents/scenario';
import { openTerminal } from '../agents/terminal';

describe('the real Kilo Code', function () {
  this.timeout(600_000);

  threePromises(async (home) => {
    const { model, converse, longOutput, ownCommands } = await realKilo(home);
    return {
      create(canary, name) {
        const task = { description: 'Look', prompt: `${canary} task`, subagent_type: 'general' };
        const post = { to: 'ALL', type: 'INFO', body: `${canary} post` };
        const cue = model.script(
          longOutput(canary),
          { tool: 'task', input: task },
          { tool: 'board_post', input: post },
          {
            tool: 'schedule_wakeup',
            input: { prompt: `${canary} later`, delay: '5h', reason: 'Look' },
          },
        );
        return converse('--auto', '--title', name, `${cue} ${canary}`).then((id) => {
          assert.match(home.traces(`${canary} post`).join(), /kilo\.db/);
          assert.match(home.traces(`${canary} later`).join(), /wakeup/);
          return id;
        });
      },
      ...ownCommands,
    };
  });

  it("is in use in the editor extension's server and in the terminal interface, and leaves nothing", async () => {
    const home = newHome();
    const { model, program, cwd } = await realKilo(home);
    // As the extension starts it, here outside the session's project.
    const server = home.spawn(program, ['serve', '--port', '0']);
    let printed = '';
    server.stdout!.on('data', (text) => (printed += text));
    const url = await eventually(() => /http:\/\/127\.0\.0\.1:\d+/.exec(printed)![0], 90_000);
    const post = (route: string, body: object) =>
      fetch(`${url}${route}?directory=${encodeURIComponent(cwd)}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      });
    const { id } = (await (await post('/session', {})).json()) as { id: string };
    const say = (route: string, text: string) =>
      post(`/session/${id}/${route}`, { parts: [{ type: 'text', text }] });
    await (await say('message', `${model.script({ text: 'A reply.' })} CANARY-main`)).text();
    await becomes(home, 'unknown');
    assert.equal((await outcomeOf(home, 'delete', id)).code, 'session/delete-live');
    await say('prompt_async', model.script('hang'));
    await becomes(home, 'busy');
    assert.equal((await outcomeOf(home, 'delete', id, '--force')).code, 'session/delete-active');
    assert.ok(server.kill('SIGKILL'));
    await once(server, 'exit');
    await becomes(home, 'closed');

    const resumption = await home.registry().resumption({ id });
    assert.ok('program' in resumption);
    const terminal = openTerminal(home, cwd, [program, ...resumption.args]);
    await terminal.shows(/A reply/);
    await terminal.type(`${model.script({ text: 'All finished.' })} CANARY-main typed`);
    await terminal.shows(/All finished/);
    await becomes(home, 'unknown');
    assert.match(home.traces('CANARY-main').join(), /prompt-history/);
    await terminal.close();
    assert.equal((await outcomeOf(home, 'delete', id, '--purge')).outcome, 'purged');
    assert.deepEqual([...home.traces('CANARY-main'), ...home.traces(id)], []);
    assert.doesNotMatch(Object.keys(home.snapshot()).join(), /kilo-sandbox-policy/);
  });
});
