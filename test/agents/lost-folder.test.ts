import assert from 'node:assert/strict';
import fs from 'node:fs';
import { newHome, type TestHome } from '../support/home';
import { trashOf } from '../support/safety-net';
import { realCodex } from './real-codex';
import { realCopilot } from './real-copilot';
import { realDsh } from './real-dsh';
import { realGemini } from './real-gemini';

// These agents keep an index beside their transcripts, which is lost with the folder.

interface Driver {
  converse(prompt: string): Promise<string>;
  ownList(): Promise<string>;
  resume(id: string): Promise<string | undefined>;
}

const AGENTS: Record<string, (home: TestHome) => Promise<Driver>> = {
  async '.codex'(home) {
    const { converse, resume, request } = await realCodex(home);
    const ownList = async () =>
      JSON.stringify(await request('thread/list', { sourceKinds: ['exec'] }));
    return { converse, resume, ownList };
  },
  async '.copilot'(home) {
    const { converse, ask, run, model } = await realCopilot(home);
    return {
      converse,
      ownList: () => ask('session.list'),
      resume: async (id) =>
        (await run(`--resume=${id}`, '-p', 'again')).status === 0 ? model.lastRequest : undefined,
    };
  },
  '.gemini': realGemini,
  async '.dsh'(home) {
    const { withHost, model } = await realDsh(home);
    return {
      converse: (prompt) =>
        withHost(async (host) => {
          const id = await host.create();
          await host.prompt(id, prompt);
          return id;
        }),
      ownList: () => withHost(async ({ call }) => JSON.stringify(await call('session.list'))),
      resume: (id) => withHost((host) => host.prompt(id, 'again').then(() => model.lastRequest)),
    };
  },
};

const WITH_DATABASE = ['.codex', '.copilot'];

describe("a protected session whose real agent's whole folder is lost", function () {
  this.timeout(600_000);

  for (const [folder, setUp] of Object.entries(AGENTS)) {
    it(`is listed and resumed after a restore into ${folder}, and can still be purged`, async () => {
      const home = newHome();
      const id = await (await setUp(home)).converse('CANARY-main');
      await home.cli('protect', '--net', 'all');
      fs.rmSync(home.path(folder), { recursive: true });
      assert.deepEqual(await trashOf(home), [[id, 'vanished']]);
      const restore = async () => (await home.json('restore', id)).outcomes[0].outcome;
      assert.equal(await restore(), 'restored');

      // The agent's settings went with its folder.
      const agent = await setUp(home);
      assert.match(await agent.ownList(), new RegExp(id));
      assert.match((await agent.resume(id)) ?? '', /CANARY-main/);

      if (WITH_DATABASE.includes(folder)) {
        // The rows that waited for it go back, and do not undo the turn since.
        assert.deepEqual([await restore(), await trashOf(home)], ['restored', []]);
        assert.match((await agent.resume(id)) ?? '', /CANARY-main[^]*again"[^]*again"/);
      }

      const purged = (await home.json('delete', id, '--purge', '--yes')).outcomes[0];
      assert.equal(purged.outcome, 'purged');
      assert.deepEqual([await trashOf(home), home.traces('ary-main')], [[], []]);
    });
  }
});
