import assert from 'node:assert/strict';
import { freePort } from '../../scripts/tools/free-port';
import { readJson, write } from '../support/files';
import type { TestHome } from '../support/home';
import { tool } from '../support/tools';
import { eventually } from '../support/wait';
import type { Api } from './model/apis';
import { driver, realOpenCode } from './opencode-driver';
import type { RealAgent } from './scenario';

export async function realOpenCode2(home: TestHome, api?: Api) {
  const old = await realOpenCode(home, api);
  const { model, cwd } = old;
  const { program, run, converse } = driver(home, tool('agents')['opencode-2'], cwd);
  // On its usual port it would meet the service of whoever runs the tests.
  write(home.path('.config', 'opencode', 'service.json'), { port: await freePort() });
  /** Its first start is the upgrade. A client would start one that outlives the test. */
  const startService = async (folder = cwd) => {
    const child = home.spawn(program, ['serve', '--service'], { cwd: folder, stdio: 'ignore' });
    home.onDispose(() => run('service', 'stop'));
    const file = home.path('.local', 'state', 'opencode', 'service.json');
    await eventually(() => assert.equal(readJson(file).pid, child.pid), 120_000);
    return child;
  };
  const ownList = async () => (await run('session', 'list')).stdout;
  const work = (canary: string) =>
    model.script(
      { tool: 'shell', input: { command: `yes ${canary} | head -n 9000` } },
      { tool: 'shell', input: { command: `echo ${canary}` } },
      {
        tool: 'subagent',
        input: { agent: 'general', description: 'Look', prompt: `${canary} task` },
      },
    );
  const resume: RealAgent['resume'] = async (id) => {
    // `run` would begin a new session under an id that it does not have.
    if ((await run('session', 'export', id)).status !== 0) return undefined;
    return model.sentBy(() => run('run', '--session', id, 'again'));
  };
  const upgrade = async (migrated: string) => {
    await startService();
    await eventually(async () => assert.match(await ownList(), new RegExp(migrated)), 120_000);
  };
  const remove = (id: string) => run('session', 'delete', id);
  return {
    old,
    model,
    cwd,
    program,
    run,
    converse,
    startService,
    upgrade,
    ownList,
    work,
    resume,
    remove,
  };
}
