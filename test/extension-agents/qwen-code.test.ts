import assert from 'node:assert/strict';
import fs from 'node:fs';
import { QwenStore } from '../fixtures/qwen-code';
import { read } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { madeUp } from '../support/key-corpus';
import { eventually } from '../support/wait';
import { APIS, type Api } from '../agents/model/apis';
import { signatureOf } from '../agents/model/history-checks';
import { becomes, outcomeOf } from '../agents/observing';
import { realQwen } from '../agents/real-qwen';
import { threePromises } from '../agents/scenario';

/** Saves the second start of Node, where the test is not about Qwen's processes. */
const ONE_START = { QWEN_CODE_NO_RELAUNCH: 'true' };
const KEPT_THOUGHT = 'A thought that has no key';

async function redactedOn(api: Api) {
  const home = newHome(ONE_START);
  const agent = await realQwen(home, api);
  agent.model.check = APIS[api].check;
  const key = madeUp('ghp_{a36}');
  const cue = agent.model.script(
    { ...agent.longOutput(key), thinking: `They gave me ${key}` },
    { text: 'All finished.', thinking: KEPT_THOUGHT },
  );
  const id = await agent.converse(`${cue} Deploy with ${key}`);
  assert.match(home.traces(key).join(), /\.output/);
  assert.equal((await outcomeOf(home, 'redact', id)).outcome, 'redacted');
  assert.deepEqual(home.traces(key.slice(-20)), []);
  return { home, agent, id };
}

async function assertGoesOn(
  home: TestHome,
  { model, program, cwd }: Awaited<ReturnType<typeof realQwen>>,
  id: string,
) {
  const { status, stderr } = await home.run(program, ['--continue', '-p', 'again'], { cwd });
  assert.deepEqual([status, model.refusals], [0, []], stderr);
  assert.match(model.lastRequest, /Deploy with REDACTED_+.*line 3000.*All finished.*again/s);
  assert.ok(model.lastRequest.includes(signatureOf(KEPT_THOUGHT)));
  const [session, ...others] = (await home.json('list')).sessions;
  assert.deepEqual([session.sessionId, session.cwd, others], [id, cwd, []]);
}

describe('the real Qwen Code', () => {
  threePromises(async (home) => {
    Object.assign(home.variables, ONE_START);
    const { model, run, open, converse, resume, longOutput, subagent } = await realQwen(home);
    return {
      async create(canary, title) {
        const work = [
          longOutput(canary),
          subagent(`${model.script(longOutput(canary))} ${canary}`),
        ];
        const id = await converse(
          `${canary} ${canary === 'CANARY-main' ? model.script(...work) : ''}`,
        );
        // Only the terminal interface has `/rename`, which another test uses.
        assert.equal(await home.registry().rename({ ref: { id }, title }), 'natively');
        return id;
      },
      ownList: async () => (await run('sessions', 'list')).stdout,
      async remove(id) {
        const { location } = await home.json('show', id);
        const terminal = await open();
        await terminal.type('/delete');
        await terminal.shows(/› \[ \] CANARY-main name/);
        terminal.press('Enter');
        await eventually(() => assert.ok(!fs.existsSync(location)));
        await terminal.quit();
      },
      resume,
    };
  });

  it("goes on without a key that Anthropic's API had signed, and in a renamed folder", async () => {
    const { home, agent, id } = await redactedOn('messages');
    const moved = home.path('projects', 'moved');
    fs.renameSync(agent.cwd, moved);
    assert.equal((await outcomeOf(home, 'relink', agent.cwd, moved)).outcome, 'relinked');
    await assertGoesOn(home, { ...agent, cwd: moved }, id);
  });

  it("goes on without a key that OpenAI's API had signed, and in another home", async () => {
    const { home, agent, id } = await redactedOn('responses');
    const [archive, other] = [home.path('sessions.tar.gz'), newHome(ONE_START)];
    assert.equal((await outcomeOf(home, 'pack', id, '--output', archive)).outcome, 'packed');
    const there = await realQwen(other, 'responses');
    there.model.check = APIS.responses.check;
    const map = `${agent.cwd}=${there.cwd}`;
    assert.equal((await outcomeOf(other, 'unpack', archive, '--map', map)).outcome, 'unpacked');
    await assertGoesOn(other, there, id);
  });

  it('is open in the terminal interface until a forced delete ends that, and leaves nothing typed', async () => {
    const home = newHome();
    const { model, open } = await realQwen(home);
    const neighbour = new QwenStore(home).session().id;
    const terminal = await open();
    await terminal.type(`CANARY-main ${model.script({ text: 'A reply.' })}`);
    await terminal.shows(/A reply/);
    await terminal.type('/rename CANARY-main name');
    const id = await becomes(home, 'open', /CANARY-main name/);
    await terminal.type('!echo CANARY-main command');
    await eventually(() => assert.match(home.traces('CANARY-main').join(), /shell_history/));
    assert.equal((await home.json('show', neighbour)).activity, 'closed');
    assert.equal((await outcomeOf(home, 'delete', id)).code, 'session/delete-live');
    assert.equal((await outcomeOf(home, 'delete', id, '--force')).outcome, 'deleted');
    await terminal.ends();
    assert.equal((await outcomeOf(home, 'purge', id)).outcome, 'purged');
    assert.deepEqual(home.traces('CANARY-main'), []);
  });

  it('may be open in a headless run, whose stub a restore does not overwrite', async () => {
    const home = newHome();
    const { model, converse } = await realQwen(home);
    const gate = home.path('gate');
    const wait = { command: `until [ -e ${gate} ]; do sleep 0.1; done`, is_background: false };
    const running = converse(
      `CANARY-main ${model.script({ tool: 'run_shell_command', input: wait })}`,
    );
    const id = await becomes(home, 'unknown', /CANARY-main/);
    assert.equal((await outcomeOf(home, 'delete', id)).code, 'session/delete-live');
    const { deletionId } = await outcomeOf(home, 'delete', id, '--force');
    fs.writeFileSync(gate, '');
    await running;
    await becomes(home, 'closed');
    const restore = async () => (await home.json('restore', deletionId)).outcomes[0];
    assert.equal((await restore()).code, 'session/restore-conflict');
    assert.equal((await outcomeOf(home, 'delete', id)).outcome, 'deleted');
    assert.equal((await restore()).outcome, 'restored');
    assert.match(read((await home.json('show', id)).location), /CANARY-main/);
  });
});
