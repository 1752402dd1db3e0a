import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY_MS } from '../../src/system/time';
import { read, write } from '../support/files';
import { newHome, type TestHome } from '../support/home';
import { trashOf } from '../support/safety-net';
import { eventually } from '../support/wait';
import { realOpenCode } from './opencode-driver';
import { realClaude } from './real-claude';
import { realGemini } from './real-gemini';

// Each agent's own delete is in its test of the three promises.

async function restoreVanished(home: TestHome, id: string) {
  assert.deepEqual(await trashOf(home), [[id, 'vanished']]);
  const [{ outcome, reason }] = (await home.json('restore', id)).outcomes;
  assert.deepEqual([outcome, reason], ['restored', undefined]);
}

describe('the safety net under real agents', function () {
  this.timeout(600_000);

  it("gives Claude Code a session back after rm, and after its whole folder's loss", async () => {
    const home = newHome();
    const claude = await realClaude(home);
    const cue = claude.model.script({
      tool: 'Bash',
      input: { command: 'yes CANARY-out | head -n 9000' },
    });
    const id = await claude.converse(`${cue} CANARY-main`);
    await home.cli('pin', id);
    for (const removed of [(await home.json('show', id)).location, home.path('.claude')]) {
      await home.cli('protect');
      fs.rmSync(removed, { recursive: true });
      await restoreVanished(home, id);
      assert.equal((await claude.run('-p', 'again', '--resume', id)).status, 0);
      assert.match(claude.model.lastRequest, /CANARY-main[^]*CANARY-out/);
    }
  });

  it('gives Gemini CLI a session back after its own sweep, which our setting then stops', async () => {
    const home = newHome();
    const gemini = await realGemini(home);
    const id = await gemini.converse('CANARY-main');
    const { location } = await home.json('show', id);
    const age = () => {
      const then = new Date(Date.now() - 40 * DAY_MS).toISOString();
      write(location, read(location).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, then));
    };
    // Gemini does not wait for its sweep before it exits.
    const start = () =>
      home.spawn(gemini.program, ['-p', gemini.model.script('hang')], {
        cwd: gemini.cwd,
        stdio: 'ignore',
      });
    age();
    await home.cli('protect', '--net', 'all');
    const sweeper = start();
    await eventually(() => assert.ok(!fs.existsSync(location)), 120_000);
    sweeper.kill('SIGKILL');
    await restoreVanished(home, id);
    assert.match((await gemini.resume(id)) ?? '', /CANARY-main/);

    assert.equal((await home.cli('protect', '--stop-sweep', 'gemini-cli', '--yes')).status, 0);
    age();
    const asked = gemini.model.requests.length;
    start();
    await eventually(() => assert.ok(gemini.model.requests.length > asked), 120_000);
    await sleep(3000);
    assert.ok(fs.existsSync(location));
  });

  it('gives OpenCode a session back in a database that it has to make again', async () => {
    const home = newHome();
    const { model, run, converse } = await realOpenCode(home);
    const id = await converse('CANARY-main');
    await home.cli('pin', id);
    for (const isStartedMeanwhile of [false, true]) {
      await home.cli('protect');
      fs.rmSync(home.path('.local', 'share', 'opencode'), { recursive: true });
      if (isStartedMeanwhile) await run('session', 'list');
      await restoreVanished(home, id);
      assert.match((await run('session', 'list')).stdout, new RegExp(id));
      await run('run', '--session', id, `again ${isStartedMeanwhile}`);
      assert.match(model.lastRequest, new RegExp(`CANARY-main[^]*again ${isStartedMeanwhile}`));
    }
  });
});
