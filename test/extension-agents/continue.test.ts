import assert from 'node:assert/strict';
import fs from 'node:fs';
import { read, readJson } from '../support/files';
import { newHome } from '../support/home';
import { madeUp } from '../support/key-corpus';
import { linesOf } from '../support/reading';
import { eventually } from '../support/wait';
import { becomes, outcomeOf } from '../agents/observing';
import { realContinue } from '../agents/real-continue';
import { threePromises } from '../agents/scenario';

const shell = (command: string) => ({ tool: 'Bash', input: { command } });

describe('the real Continue', () => {
  threePromises(async (home) => {
    const { model, open, headless, ownList, resume } = await realContinue(home);
    return {
      async create(canary, name) {
        // Only the terminal interface names a session. The neighbour does without, which is quicker.
        if (!name.includes(canary)) return headless(canary).then(() => becomes(home, 'closed'));
        const terminal = await open();
        const cue = model.script(shell(`echo ${canary} output`), { text: 'All finished.' });
        await terminal.type(`${cue} ${canary}`);
        await terminal.shows(/All finished/);
        // The model's title would replace a name that is given before it.
        await eventually(async () =>
          assert.match((await home.json('list')).sessions[0].title, /Mock title/),
        );
        await terminal.type(`/title ${name}`);
        await terminal.shows(/title updated/i);
        await terminal.close();
        return (await home.json('list')).sessions[0].sessionId;
      },
      ownList: async () => JSON.stringify(await ownList()),
      // It has no delete of its own. This is what its extensions do.
      async remove(id) {
        const list = home.path('.continue', 'sessions', 'sessions.json');
        fs.rmSync((await home.json('show', id)).location);
        const others = readJson(list).filter(
          (each: { sessionId: string }) => each.sessionId !== id,
        );
        fs.writeFileSync(list, JSON.stringify(others, null, 2));
      },
      resume,
    };
  });

  it('is in use while it is resumed from another project, and is written back whole after a forced delete', async () => {
    const home = newHome();
    const { model, open, headless, fileOf } = await realContinue(home);
    await headless(`${model.script({ text: 'An earlier reply.' })} CANARY-main`);
    const id = await becomes(home, 'closed');
    const terminal = await open(['--resume'], home.root);
    await terminal.shows(/An earlier reply/);
    assert.equal((await outcomeOf(home, 'delete', id)).code, 'session/delete-live');
    const { deletionId } = await outcomeOf(home, 'delete', id, '--force');
    await terminal.type(`${model.script({ text: 'A later reply.' })} CANARY-later`);
    await eventually(() => assert.match(read(fileOf(id)), /An earlier reply[^]*A later reply/));
    await terminal.type('!echo CANARY-shell');
    await eventually(() => assert.match(read(fileOf(id)), /"content": "CANARY-shell/));
    await terminal.close();
    // It would pass for a sign that an editor's extension uses the store.
    assert.ok(!fs.existsSync(home.path('.continue', 'dev_data')));
    assert.equal((await outcomeOf(home, 'restore', deletionId)).code, 'session/restore-conflict');
    await outcomeOf(home, 'purge', deletionId);
    assert.equal((await outcomeOf(home, 'delete', id, '--purge')).outcome, 'purged');
    assert.deepEqual(home.traces('CANARY-'), []);
  });

  it('is read, resumes after a redaction with its history and no key, and names its fork in a purge', async () => {
    const home = newHome();
    const { model, headless, resume, ownList } = await realContinue(home);
    const key = madeUp('ghp_{a36}');
    await headless(
      `${model.script(shell(`echo ${key} printed`), { text: 'All finished.' })} Use ${key} today`,
    );
    const id = await becomes(home, 'closed');
    assert.deepEqual(await linesOf(home, id), [
      `user: RUN-1 Use ${key} today`,
      `tool-call(Bash): command: echo ${key} printed`,
      `tool-result(Bash): ${key} printed\n`,
      'assistant: All finished.',
    ]);
    fs.rmSync(home.path('export.json'));
    fs.rmSync(home.path('export.markdown'));
    assert.equal((await outcomeOf(home, 'redact', id)).outcome, 'redacted');
    assert.deepEqual(home.traces(key.slice(-20)), []);
    assert.match(
      (await resume(id)) ?? '',
      /Use REDACTED_+ today.*REDACTED_+ printed.*All finished/s,
    );
    assert.deepEqual(model.refusals, []);

    await headless('once more', '--fork', id);
    assert.match(model.lastRequest, /All finished.*once more/s);
    const fork = (await ownList()).find((each) => each.id !== id)!;
    const { remaining } = await outcomeOf(home, 'delete', id, '--purge');
    assert.match(JSON.stringify(remaining), new RegExp(fork.id));
  });

  it('is listed and goes on in a renamed folder, and in another home', async () => {
    const [home, other] = [newHome(), newHome()];
    const [agent, there] = [await realContinue(home), await realContinue(other)];
    await agent.headless(`${agent.model.script({ text: 'An earlier reply.' })} CANARY-main`);
    const id = await becomes(home, 'closed');
    const assertIn = async ({ ownList, resume }: typeof agent, folder: string) => {
      assert.match((await resume(id)) ?? '', /CANARY-main.*An earlier reply/s);
      assert.deepEqual(
        (await ownList()).map((each) => [each.id, each.workspaceDirectory]),
        [[id, folder]],
      );
    };
    const moved = home.path('projects', 'moved');
    fs.cpSync(agent.cwd, moved, { recursive: true });
    assert.equal((await outcomeOf(home, 'relink', agent.cwd, moved)).outcome, 'relinked');
    await assertIn(agent, moved);

    const archive = home.path('sessions.tar.gz');
    assert.equal((await outcomeOf(home, 'pack', id, '--output', archive)).outcome, 'packed');
    const unpacked = await outcomeOf(other, 'unpack', archive, '--map', `${moved}=${there.cwd}`);
    assert.equal(unpacked.outcome, 'unpacked');
    await assertIn(there, there.cwd);
  });
});
