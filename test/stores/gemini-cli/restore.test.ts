import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import { GeminiProject, lastUpdated, START } from '../../fixtures/gemini-cli';
import { byId, verdicts } from '../../support/answers';
import { filesBelow, jsonl, read, readJson, write } from '../../support/files';
import { newHome } from '../../support/home';
import { idleProcess } from '../../support/running';

function setUp() {
  const home = newHome();
  const [project, registry] = [new GeminiProject(home.root), home.registry()];
  const remove = async (id: string) => {
    const [outcome] = (await registry.delete({ select: byId(id) })).outcomes;
    assert.equal(outcome.outcome, 'deleted', outcome.reason);
    return outcome;
  };
  const restore = async (id: string) => verdicts(await registry.restore(byId(id)))[0];
  const scanned = () => filesBelow(project.path('chats')).filter((file) => /\.jsonl?$/.test(file));
  return { home, project, registry, remove, restore, scanned };
}

describe('Gemini CLI: a delete', () => {
  it('takes every copy, subagent, artifact and logged prompt, in both folders', async () => {
    const { home, project, remove } = setUp();
    const { id, subagent } = project.fullSession('CANARY');
    const nested = project.subagent(subagent, 'CANARY');
    const { deletedAgents, deletedTodos } = await remove(id);
    assert.deepEqual([deletedAgents, deletedTodos], [[subagent, nested], 1]);
    assert.deepEqual(
      home
        .traces('CANARY')
        .filter((file) => file.startsWith(project.store))
        .sort(),
      ['checkpoint-my%20tag.json', 'checkpoints/edit.json', 'shell_history'].map((name) =>
        project.path(name),
      ),
    );
  });

  it("leaves the project's folders to a session that has the name of one", async () => {
    const { project, remove } = setUp();
    const note = write(project.path('memory', 'MEMORY.md'), 'Keep');
    assert.equal((await remove(project.session({ id: 'memory' }).id)).files, 1);
    assert.equal(read(note), 'Keep');
  });
});

describe('Gemini CLI: a restore', () => {
  it('renews every copy and keeps their order, but does not make the session newer', async () => {
    const { project, registry, remove, restore } = setUp();
    const { id, copies, subagent } = project.fullSession('CANARY');
    const outputs = project.path('tool-outputs', `session-${subagent}`);
    fs.utimesSync(outputs, 0, 0);
    const [lines, document] = [read(copies[0]), readJson(copies[1])];
    const before = (await registry.list()).sessions[0];
    await remove(id);
    const recently = Date.now() - 60_000;
    assert.equal(await restore(id), 'restored');
    const times = copies.map(lastUpdated);
    assert.ok(times[0] > times[1] && times[1] > times[2] && times[2] > recently, String(times));
    assert.ok(read(copies[0]).startsWith(lines));
    assert.deepEqual({ ...readJson(copies[1]), lastUpdated: 0 }, { ...document, lastUpdated: 0 });
    assert.ok(fs.statSync(outputs).mtimeMs > recently);
    const after = (await registry.list()).sessions[0];
    assert.deepEqual([after.updatedAt, after.location], [before.updatedAt, before.location]);
  });

  it('is not called done while a transcript cannot be read for its renewal', async () => {
    const { project, registry, remove, restore } = setUp();
    const { id, file } = project.session();
    await remove(id);
    const { openSync } = fs;
    const { mock: failing } = mock.method(
      fs,
      'openSync',
      (...args: Parameters<typeof openSync>) => {
        if (args[0] === file) throw new Error('EIO: injected');
        return openSync(...args);
      },
    );
    const first = await restore(id).finally(() => failing.restore());
    assert.deepEqual([first, lastUpdated(file)], ['session/restore-failed', START]);
    await registry.maintain();
    assert.ok(lastUpdated(file) > Date.now() - 60_000);
  });

  it('renews no file that a changed trash.json names', async () => {
    const { project, remove, restore } = setUp();
    const [{ id }, other] = [project.session(), project.session({ document: true })];
    const manifest = path.join((await remove(id)).trashedTo!, 'trash.json');
    const renewal = { stamp: [{ path: other.file, key: 'lastUpdated' }] };
    write(manifest, { ...readJson(manifest), renewal });
    assert.equal(await restore(id), 'restored');
    assert.equal(lastUpdated(other.file), START);
  });

  it('is refused while a stub stands in its place, and the stub is listed under its id', async () => {
    const { project, registry, remove, restore } = setUp();
    const { id, file } = project.session();
    const { trashedTo } = await remove(id);
    const stub = read(project.stub(file));
    project.log(id, 'Still typing');
    const [refused] = (await registry.restore(byId(id))).outcomes;
    assert.deepEqual([refused.code, refused.blockedBy], ['session/restore-conflict', file]);
    assert.equal(read(file), stub);
    assert.equal((await remove(id)).outcome, 'deleted');
    assert.equal(
      await restore(readJson(path.join(trashedTo!, 'trash.json')).deletionId),
      'restored',
    );
    assert.match(read(file), /Tidy up/);
  });

  for (const when of ['before', 'after']) {
    it(`sets aside a stub that appeared beside it ${when} the delete`, async () => {
      const { home, project, registry, remove, restore, scanned } = setUp();
      const { id, file } = project.session({ document: true });
      const unrelated = project.stub(project.path('chats', 'session-x-aaaaaaaa.jsonl'));
      if (when === 'before') project.stub(`${file}l`, 'CANARY');
      await remove(id);
      if (when === 'after') project.stub(`${file}l`, 'CANARY');
      assert.equal(await restore(id), 'restored');
      assert.deepEqual(scanned().sort(), [file, unrelated].sort());
      assert.match(home.traces('CANARY').join(), /\.jsonl\.unreadable-\d+/);
      assert.equal((await registry.list()).total, 2);
      assert.equal((await remove(id)).files, 2);
    });
  }

  it('sets aside a restored stub that would doom a sound transcript, but not a lone one', async () => {
    const { project, remove, restore, scanned } = setUp();
    const name = 'session-x-aaaaaaaa';
    const stub = project.stub(project.path('chats', `${name}.jsonl`));
    await remove(name);
    assert.equal(await restore(name), 'restored');
    assert.deepEqual(scanned(), [stub]);
    await remove(name);
    const { file } = project.session({ id: 'aaaaaaaa-1' });
    assert.equal(await restore(name), 'restored');
    assert.deepEqual(scanned(), [file]);
  });

  for (const running of [false, true]) {
    it(`${running ? 'leaves' : 'sets aside'} an empty twin while Gemini is ${running ? 'running' : 'closed'}`, async () => {
      const { home, project, remove, restore, scanned } = setUp();
      const { id } = project.session();
      await remove(id);
      const empty = project.path('chats', `session-x-${id.slice(0, 8)}.jsonl`);
      write(empty, jsonl([{ sessionId: id, projectHash: 'hash' }]));
      if (running) await idleProcess(home, { cwd: project.cwd, argv0: 'gemini' });
      assert.equal(await restore(id), 'restored');
      assert.equal(scanned().includes(empty), running);
    });
  }
});
