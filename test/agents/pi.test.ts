import assert from 'node:assert/strict';
import fs from 'node:fs';
import { read } from '../support/files';
import { newHome } from '../support/home';
import { tool } from '../support/tools';
import { offeredAs } from '../support/verdicts';
import { eventually } from '../support/wait';
import { becomes, outcomeOf } from './observing';
import { realPi } from './real-pi';
import { threePromises } from './scenario';
import { openTerminal } from './terminal';

describe('the real Pi', () => {
  threePromises(async (home) => {
    const { model, open, converse, resume, longOutput } = await realPi(home);
    return {
      create: (canary, name) =>
        converse(`${model.script(longOutput(canary))} ${canary}`, '--name', name),
      async ownList() {
        const picker = open('--resume');
        await picker.shows(/The neighbour/);
        const screen = picker.screen();
        await picker.close();
        return screen;
      },
      async remove(id) {
        const { location } = await home.json('show', id);
        const picker = open('--resume');
        await picker.shows(/› CANARY-main name/);
        picker.press('C-d');
        await picker.shows(/Delete session\?/i);
        picker.press('Enter');
        await eventually(() => assert.ok(!fs.existsSync(location)));
        await picker.close();
      },
      resume,
    };
  });

  it('has a project again once it goes on in the folder that was moved', async () => {
    const home = newHome();
    const id = await (await realPi(home)).converse('Hello');
    const [cwd, moved] = ['shop', 'moved'].map((name) => home.path('projects', name));
    fs.renameSync(cwd, moved);
    assert.deepEqual(await offeredAs(home.registry(), id), ['project-gone']);
    const { location } = await home.json('show', id);
    const terminal = openTerminal(home, moved, [tool('agents').pi, '--session', location]);
    await terminal.shows(/→ Continue in .*moved/);
    await terminal.type('');
    await terminal.shows(/Hello/);
    await terminal.type('Once more');
    await eventually(() => assert.match(read(location), /Once more/));
    await terminal.close();
    await becomes(home, 'closed', /Hello/);
    assert.deepEqual(await offeredAs(home.registry(), id), []);
  });

  it('is read, searched and renamed, and shares its long output with a fork until that is purged too', async () => {
    const home = newHome();
    const { model, open, converse, resume, longOutput } = await realPi(home);
    const cue = model.script(longOutput('CANARY-main'), { text: 'All finished.' });
    const id = await converse(`${cue} CANARY-main`);
    const registry = home.registry();
    const { messages } = await registry.read({ ref: { id } });
    assert.deepEqual(
      messages.map(({ role }) => role),
      ['user', 'tool-call', 'tool-result', 'tool-result', 'assistant'],
    );
    // The transcript has only the end of the output.
    assert.doesNotMatch(messages[2].text, /line 7\./);
    assert.match(messages[3].text, /line 7\./);
    assert.equal((await registry.search({ text: 'main line 7.' })).sessions[0].sessionId, id);

    assert.equal(await registry.rename({ ref: { id }, title: 'A new name' }), 'natively');
    const picker = open('--resume');
    await picker.shows(/A new name/);
    await picker.close();
    assert.match((await resume(id)) ?? '', /All finished/);

    const fork = await converse('again', '--fork', id);
    const { remaining, blobResults } = await outcomeOf(home, 'delete', id, '--purge');
    assert.match(JSON.stringify(remaining), new RegExp(fork));
    assert.equal(blobResults[0].outcome, 'skipped_shared');
    assert.equal((await outcomeOf(home, 'delete', fork, '--purge')).outcome, 'purged');
    assert.deepEqual(home.traces('CANARY-main'), []);
  });

  it('is resumed and may be open in the terminal interface, whose debug log a purge removes', async () => {
    const home = newHome();
    const { model, open, converse } = await realPi(home);
    const id = await converse(`${model.script({ text: 'An earlier reply.' })} CANARY-main`);
    const resumption = await home.registry().resumption({ id });
    assert.ok('program' in resumption);
    const terminal = open(...resumption.args);
    await terminal.shows(/An earlier reply/);
    await becomes(home, 'unknown');
    assert.equal((await outcomeOf(home, 'delete', id)).code, 'session/delete-live');
    await terminal.type('/debug');
    await terminal.shows(/pi-debug\.log/);
    await terminal.type('/quit');
    await becomes(home, 'closed');
    assert.match(home.traces('CANARY-main').join(), /pi-debug\.log/);
    assert.equal((await outcomeOf(home, 'delete', id, '--purge')).outcome, 'purged');
    assert.deepEqual(home.traces('CANARY-main'), []);
  });

  it('writes a new file after a forced delete, which a restore does not overwrite', async () => {
    const home = newHome();
    const { model, open, converse, resume } = await realPi(home);
    const id = await converse(`${model.script({ text: 'An earlier reply.' })} CANARY-main`);
    const terminal = open('--session', id);
    await terminal.shows(/An earlier reply/);
    const { deletionId } = await outcomeOf(home, 'delete', id, '--force');
    await terminal.type(`${model.script({ text: 'A later reply.' })} CANARY-later`);
    await terminal.shows(/A later reply/);
    await terminal.type('/quit');
    await becomes(home, 'closed', /CANARY-later/);
    const restore = async () => (await home.json('restore', deletionId)).outcomes[0];
    assert.equal((await restore()).code, 'session/restore-conflict');
    assert.equal((await outcomeOf(home, 'delete', id)).outcome, 'deleted');
    assert.equal((await restore()).outcome, 'restored');
    assert.match((await resume(id)) ?? '', /An earlier reply/);
  });
});
