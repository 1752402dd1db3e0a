import assert from 'node:assert/strict';
import fs from 'node:fs';
import { thisMachine } from '../../src/machine';
import { machineId } from '../../src/system/machine-id';
import { answering, byId, verdicts } from '../support/answers';
import { claudeHome } from '../support/claude';
import { write } from '../support/files';
import { newHome } from '../support/home';
import { runningClaude } from '../support/running';
import { eventually } from '../support/wait';

describe('a busy Claude Code session on Windows', () => {
  async function setUp() {
    const world = claudeHome();
    const session = world.store.session();
    const fields = { sessionId: session.id, status: 'busy' };
    return { ...world, ...session, running: await runningClaude(world.home, world.store, fields) };
  }

  it('is refused by the command line, and goes once its process is ended', async () => {
    const { home, id, running } = await setUp();
    assert.deepEqual(verdicts(await home.json('delete', id, '--yes')), ['session/delete-active']);
    const stopped = await home.json('delete', id, '--force', '--yes');
    assert.deepEqual(verdicts(stopped), ['deleted']);
    await eventually(() => assert.ok(!running.isRunning()));
  });

  it('stays when PowerShell ends well and says nothing', async () => {
    const { home, id, transcript } = await setUp();
    write(home.path('bin', 'powershell.cmd'), '@exit 0\r\n');
    assert.equal((await home.json('list')).sessions[0].activity, 'unknown');
    assert.deepEqual(verdicts(await home.json('delete', id, '--yes')), ['session/delete-live']);
    assert.ok(fs.existsSync(transcript));
  });

  it('is not ended before the person has read that it cannot save', async () => {
    const { registry, id, running } = await setUp();
    const person = answering('declined');
    await registry.delete({ select: byId(id), stopActivity: true }, person);
    assert.match(person.questions[0].consequence, /Windows ends the program at once/);
    assert.ok(running.isRunning());
  });
});

describe('the machine, on Windows', () => {
  it('has one id whatever it is called', async () => {
    const { env } = newHome();
    const id = await machineId(env);
    assert.match(id!, /^[0-9a-f]{32}$/);
    assert.equal(await machineId({ ...env, hostname: 'renamed' }), id);
  });

  it('has its variables under one spelling, as Windows itself takes them', () => {
    process.env.Mixed_Case = 'found';
    try {
      assert.equal(thisMachine().variables.MIXED_CASE, 'found');
    } finally {
      delete process.env.Mixed_Case;
    }
  });
});
