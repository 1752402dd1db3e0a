import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { freePort } from '../../scripts/tools/free-port';
import { write } from '../support/files';
import { tableOf, type TestHome } from '../support/home';
import { tool } from '../support/tools';
import { eventually } from '../support/wait';
import { APIS } from './model/apis';
import { MockModel } from './model/mock-model';
import { openTerminal } from './terminal';

export async function realCline(home: TestHome) {
  const model = await MockModel.start(home, APIS.chat.wire);
  model.check = APIS.chat.check;
  const program = tool('agents').cline;
  const cwd = path.dirname(write(home.path('projects', 'shop', 'cart.js'), 'total\n'));
  // On its usual port, the hub could be the one that serves the developer's own sessions.
  Object.assign(home.variables, {
    CLINE_NO_AUTO_UPDATE: '1',
    CLINE_HUB_PORT: String(await freePort()),
  });
  const provider = 'openai-compatible';
  const settings = { provider, apiKey: 'dummy', model: 'm', baseUrl: `${model.url}/v1` };
  write(home.path('.cline', 'data', 'settings', 'providers.json'), {
    version: 1,
    lastUsedProvider: provider,
    providers: {
      [provider]: { settings, updatedAt: new Date().toISOString(), tokenSource: 'manual' },
    },
  });
  const run = async (...args: string[]) => {
    const { stdout, stderr, status } = await home.run(program, args, { cwd });
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  };
  // Commands then start no hub, which takes seconds. A terminal starts one all the same.
  home.variables.CLINE_SESSION_BACKEND_MODE = 'local';
  /** `hub stop` misses a hub that is still starting. The hubs of this home have its project as an argument. */
  const killHub = () =>
    eventually(async () => {
      const hubs = (await tableOf(home.env).all()).filter(({ commandLine }) =>
        commandLine.includes(`--cline-hub-daemon --cwd ${cwd} `),
      );
      for (const { pid } of hubs) process.kill(pid, 'SIGKILL');
      assert.deepEqual(hubs, []);
    });
  home.onDispose(killHub);
  async function openInHub(...args: string[]) {
    // A terminal that finds no hub runs its session by itself.
    await run('hub', 'start');
    return openTerminal(home, cwd, ['env', 'CLINE_SESSION_BACKEND_MODE=hub', program, ...args]);
  }
  const ids = () => fs.readdirSync(home.path('.cline', 'data', 'sessions'));
  let turns = 0;
  /** Types a prompt, and waits until its turn is stored. */
  async function say(terminal: ReturnType<typeof openTerminal>, prompt: string) {
    const end = `End of turn ${++turns}.`;
    await terminal.type(`${model.script({ text: end })} ${prompt}`);
    await eventually(() => assert.match(home.traces(end).join(), /\.messages\.json/), 60_000);
  }
  return {
    model,
    cwd,
    run,
    say,
    openInHub,
    async converse(prompt: string) {
      await run('--act', '--auto-approve', 'true', prompt);
      return ids().sort().at(-1)!;
    },
    /** Only its terminal interface resumes a session. For an id that it lacks, that opens blank. */
    async resume(id: string) {
      const terminal = openTerminal(home, cwd, [program, '--id', id]);
      await terminal.shows(/Ask anything/);
      // A prompt would begin a new session with that id, so none is typed unless the history shows.
      const patience = ids().includes(id) ? 90_000 : 5000;
      const shown = eventually(() => assert.match(terminal.screen(), /❯ RUN-/), patience);
      const hasHistory = await shown.then(
        () => true,
        () => false,
      );
      if (hasHistory) await say(terminal, 'again');
      await terminal.close();
      await killHub();
      return hasHistory ? model.lastRequest : undefined;
    },
  };
}
