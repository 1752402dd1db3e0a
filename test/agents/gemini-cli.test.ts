import assert from 'node:assert/strict';
import fs from 'node:fs';
import { GeminiProject, message, PIXEL } from '../fixtures/gemini-cli';
import { filesBelow, read, write } from '../support/files';
import { newHome } from '../support/home';
import { linesOf } from '../support/reading';
import { eventually } from '../support/wait';
import type { Reply } from './model/mock-model';
import { verdict } from './observing';
import { realGemini } from './real-gemini';
import { threePromises } from './scenario';
import { openTerminal } from './terminal';

const LONG_AGO = Date.now() - 40 * 24 * 3_600_000;

describe('the real Gemini CLI', function () {
  this.timeout(600_000);

  threePromises(async (home) => {
    const gemini = await realGemini(home);
    return {
      ...gemini,
      async create(canary) {
        const cue = gemini.model.script(
          { tool: 'run_shell_command', input: { command: `yes ${canary} | head -n 900` } },
          {
            tool: 'invoke_agent',
            input: {
              agent_name: 'generalist',
              prompt: `${canary} ${gemini.model.script({ tool: 'complete_task', input: { result: { response: canary } } })}`,
            },
          },
        );
        const id = await gemini.converse(`${canary} ${cue}`);
        const holders = home.traces(canary).join('\n');
        for (const place of [`tool-outputs/session-${id}/`, `chats/${id}/`])
          assert.ok(holders.includes(place), place);
        // Listing has the model name the latest session.
        await gemini.ownList();
        return id;
      },
    };
  });

  it('sweeps 40-day-old sessions and those beside a stub, but none that was restored', async () => {
    const home = newHome();
    const gemini = await realGemini(home);
    const project = new GeminiProject(home.root);
    const real = await gemini.converse('CANARY-real');
    const [realFile] = filesBelow(project.path('chats'));
    const then = new Date(LONG_AGO);
    write(realFile, read(realFile).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, then.toISOString()));
    const outputOf = (id: string) => {
      const output = write(project.path('tool-outputs', `session-${id}`, 'shell_1.txt'));
      fs.utimesSync(project.path('tool-outputs', `session-${id}`), then, then);
      return output;
    };
    const old = { time: LONG_AGO, document: true };
    const lone = project.session({ ...old, prompt: 'CANARY-lone' });
    const copied = project.session({ ...old, prompt: 'CANARY-copied' });
    project.session({ ...old, id: copied.id, old: true });
    const messages = [message('user', 'only in the newer copy'), message('gemini', 'Sure.')];
    project.session({ id: copied.id, time: LONG_AGO + 1000, prompt: 'CANARY-copied', messages });
    const stubbed = project.session({ document: true, time: Date.now(), prompt: 'CANARY-stubbed' });
    const output = outputOf(real);

    const ids = [real, lone.id, copied.id, stubbed.id];
    assert.equal((await home.json('delete', ...ids, '--yes')).status, 0);
    project.stub(`${stubbed.file}l`);
    assert.equal((await home.json('restore', ...ids)).status, 0);

    // The same cases without a restore. The sweep ends with the oldest, so these show that it is over.
    const yesterday = Date.now() - 24 * 3_600_000;
    const besideStub = project.session({ document: true, time: yesterday }).file;
    project.stub(`${besideStub}l`);
    const controls = [
      project.session({ time: LONG_AGO - 1000, document: true }).file,
      project.session({ time: LONG_AGO - 1000 }).file,
      outputOf(project.session({ time: yesterday }).id),
      besideStub,
    ];
    // Gemini does not wait for its sweep before it exits.
    home.spawn(gemini.program, ['-p', gemini.model.script('hang')], {
      cwd: gemini.cwd,
      stdio: 'ignore',
    });
    await eventually(
      () =>
        assert.deepEqual(
          controls.filter((file) => fs.existsSync(file)),
          [],
        ),
      120_000,
    );
    assert.ok(fs.existsSync(output));
    assert.match((await gemini.resume(real)) ?? '', /CANARY-real/);
    assert.match((await gemini.resume(lone.id)) ?? '', /CANARY-lone/);
    assert.match((await gemini.resume(copied.id)) ?? '', /only in the newer copy/);
    assert.match((await gemini.resume(stubbed.id)) ?? '', /CANARY-stubbed/);
  });

  it('is read once and in the right voice after a rewind and a compression', async () => {
    const home = newHome();
    const gemini = await realGemini(home);
    fs.writeFileSync(home.path('projects', 'shop', 'dot.png'), PIXEL, 'base64');
    const terminal = openTerminal(home, gemini.cwd, [gemini.program, '--yolo']);
    const say = async (text: string, answer: string, ...calls: Reply[]) => {
      await terminal.type(`${text} ${gemini.model.script(...calls, { text: answer })}`);
      await terminal.shows(new RegExp(answer));
    };
    await terminal.shows(/Type your message/);
    await say('Start', 'Answer one', {
      tool: 'run_shell_command',
      input: { command: 'seq 2000' },
    });
    await say('Look', 'Answer two', { tool: 'read_file', input: { file_path: 'dot.png' } });
    await say('See @cart.js now', 'Answer three');
    await terminal.type('/compress');
    await terminal.shows(/ompress.*(token|benef)/);
    await say('Wrong turn', 'Answer four');
    await terminal.type('/rewind');
    await terminal.shows(/Stay at current position/);
    // The up arrow chooses the last prompt.
    await terminal.type('\x1b[A');
    await terminal.shows(/Rewind conversation/);
    await terminal.type('');
    await eventually(() => assert.equal(home.traces('$rewindTo').length, 1), 90_000);
    // It puts the old prompt into the input box, over anything that was typed before.
    await terminal.shows(/^ \* +Wrong turn RUN-4/m);
    await say(' again', 'Answer five');

    const [{ sessionId }] = (await home.json('list')).sessions;
    const expected = [
      /^note: This is the Gemini CLI/,
      /^user: Start RUN-1$/,
      /^tool-call.*: command: seq 2000$/,
      /^tool-result.*: Output too large/,
      /^tool-result\(run_shell_command\): <untrusted_context>\nOutput: 1\n/,
      /^assistant: Answer one$/,
      /^user: Look RUN-2$/,
      /^tool-call\(read_file\)/,
      /^tool-result\(read_file\).*\n\[image\]$/,
      /^assistant: Answer two$/,
      /^user: See @cart.js now RUN-3$/,
      /^note: --- Content from referenced files[^]*total/,
      /^assistant: Answer three$/,
      /^note: .*Mock title/,
      /^note: Got it/,
      /^user \[undone\]: Wrong turn RUN-4$/,
      /^assistant \[undone\]: Answer four$/,
      /^user: .*again RUN-5$/,
      /^assistant: Answer five$/,
    ];
    await eventually(async () => {
      const lines = await linesOf(home, sessionId);
      assert.equal(lines.length, expected.length, lines.join('\n'));
      lines.forEach((line, index) => assert.match(line, expected[index]));
    });
  });

  it('makes its project unknown, and leaves nothing of what was typed into it', async () => {
    const home = newHome();
    const gemini = await realGemini(home);
    const project = new GeminiProject(home.root);
    // As people run it: a launcher that starts the program again.
    delete home.variables.GEMINI_CLI_NO_RELAUNCH;
    const sessions = async () => (await home.json('list')).sessions;
    const holds = (name: string, word: string) =>
      eventually(
        () =>
          assert.ok(
            home.traces(word).some((file) => file.includes(name)),
            name,
          ),
        90_000,
      );
    const terminal = openTerminal(home, gemini.cwd, [gemini.program]);
    const say = async (text: string, answer: string) => {
      await terminal.type(`${text} ${gemini.model.script({ text: answer })}`);
      await terminal.shows(new RegExp(answer));
    };
    await terminal.shows(/Type your message/);
    await say('CANARY-first', 'Answer one');
    await terminal.type('/clear');
    await eventually(async () => assert.equal((await sessions()).length, 2), 90_000);
    await say('CANARY-second', 'Answer two');
    await terminal.type('/chat save mine');
    await terminal.shows(/checkpoint saved/);
    await terminal.type('!');
    await terminal.shows(/shell mode enabled/);
    await terminal.type('echo CANARY-second shell');
    await holds('chats', 'CANARY-second shell');
    for (const name of ['logs.json', 'checkpoint-mine', 'shell_history'])
      await holds(name, 'CANARY-second');

    const [{ sessionId: id, activity, location }] = await sessions();
    assert.equal(activity, 'unknown');
    assert.equal(await verdict(home, 'delete', id, '--yes'), 'session/delete-live');
    assert.equal(await verdict(home, 'delete', id, '--force', '--yes'), 'deleted');
    await terminal.type('echo typed later');
    await holds('chats', 'typed later');
    assert.equal(await verdict(home, 'restore', id), 'session/restore-conflict');

    await terminal.type('!');
    await terminal.shows(/Type your message/);
    await terminal.type('/quit');
    await eventually(async () => assert.equal((await sessions())[0].activity, 'closed'), 90_000);
    const stub = (await sessions()).find(
      (each: { location: string }) => each.location === location,
    );
    assert.equal(await verdict(home, 'delete', stub.sessionId), 'deleted');
    assert.equal(await verdict(home, 'restore', id), 'restored');
    const registry = home.registry();
    const { messages } = await registry.read({ ref: { id } });
    assert.match(
      messages.map(({ role, text }) => `${role}: ${text}`).join('\n'),
      /^note: This is the Gemini CLI[^]*\nuser: CANARY-second.*\nassistant: Answer two\nnote: Conversation checkpoint/,
    );
    const { sessions: hits } = await registry.search({ text: 'ANSWER TWO', state: 'live' });
    assert.deepEqual(
      hits.map(({ sessionId }) => sessionId),
      [id],
    );
    assert.equal(await registry.rename({ ref: { id }, title: 'Our name' }), 'natively');
    const resumption = await registry.resumption({ id });
    assert.ok('args' in resumption);
    await home.run(gemini.program, [...resumption.args, '-p', 'again'], { cwd: gemini.cwd });
    assert.match(gemini.model.lastRequest ?? '', /CANARY-second[^]*Answer two[^]*again/);
    assert.match(await gemini.ownList(), new RegExp(`Our name.*${id}`));

    assert.equal(await verdict(home, 'delete', id), 'deleted');
    assert.equal((await home.json('purge', '--all', '--yes')).status, 0);
    assert.deepEqual(home.traces('CANARY-second'), []);
    assert.match(read(project.path('logs.json')), /CANARY-first/);
  });
});
