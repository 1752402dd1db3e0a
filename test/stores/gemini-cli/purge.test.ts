import assert from 'node:assert/strict';
import fs from 'node:fs';
import {
  chatSaved,
  GeminiProject,
  history,
  message,
  shellRun,
  START,
} from '../../fixtures/gemini-cli';
import { byId, YES } from '../../support/answers';
import { assertAllExist, read, readJson, write } from '../../support/files';
import { newHome } from '../../support/home';
import { idleProcess } from '../../support/running';

function setUp() {
  const home = newHome();
  const [project, registry] = [new GeminiProject(home.root), home.registry()];
  const remove = (id: string) => registry.delete({ select: byId(id) });
  /** Returns the places that are named as remaining. */
  const purge = async (id: string) => {
    const [outcome] = (await registry.delete({ select: byId(id), purge: true }, YES)).outcomes;
    assert.equal(outcome.outcome, 'purged');
    return outcome.remaining!.map(({ path }) => path).sort();
  };
  return { home, project, registry, remove, purge };
}

describe('Gemini CLI: a purge', () => {
  it('removes its own shell commands, and spares those of live and trashed sessions', async () => {
    const { project, remove, purge } = setUp();
    const own = 'echo `date` \\n é';
    const { id } = project.session({ messages: [own, 'make', 'pwd'].map(shellRun) });
    project.session({ messages: [shellRun('make')], document: true });
    await remove(project.session({ messages: [shellRun('pwd')] }).id);
    const file = write(project.path('shell_history'), `make\n${own}\nls\npwd`);
    assert.deepEqual(await purge(id), [file]);
    assert.deepEqual(read(file).split(/\s+/), ['make', 'ls', 'pwd']);
  });

  it('stays pending while a running Gemini could write a command back', async () => {
    const { home, project, registry, remove } = setUp();
    const { id } = project.fullSession('CANARY');
    await remove(id);
    await idleProcess(home, { cwd: project.cwd, argv0: 'gemini' });
    const [outcome] = (await registry.purge({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual([outcome.cleanupPending, home.traces('CANARY')], [true, []]);
  });

  it('removes a saved chat only if it is certainly its own', async () => {
    const { project, purge } = setUp();
    const tags = ['own', 'overwritten', 'continued', 'resumed', 'torn'];
    const messages = [message('user', 'shared'), ...tags.map(chatSaved)];
    const { id } = project.session({ prompt: 'mine', messages });
    project.session({ prompt: 'shared' });
    const save = (tag: string, ...prompts: string[]) =>
      write(project.path(`checkpoint-${tag}.json`), { history: history(...prompts) });
    const own = save('own', 'mine', 'shared');
    const overwritten = save('overwritten', 'theirs');
    const doubtful = [
      save('continued', 'mine', 'theirs'),
      save('resumed', 'shared'),
      write(project.path('checkpoint-torn.json'), '{"history": [{'),
      write(project.path('checkpoint-unclaimed.json'), history('mine')),
    ];
    assert.deepEqual(await purge(id), doubtful);
    assert.deepEqual(
      [own, overwritten, ...doubtful].filter((f) => !fs.existsSync(f)),
      [own],
    );
  });

  it('removes the prompts that were logged under the id of an earlier session', async () => {
    const { project, purge } = setUp();
    const first = project.session({ prompt: 'both' });
    const { id } = project.session({ prompt: 'after clear', messages: [message('user', 'both')] });
    project.log(first.id, 'after clear', { time: START - 3_600_000 });
    project.log(first.id, 'both');
    const log = project.log(first.id, 'after clear');
    assert.deepEqual(await purge(id), [log]);
    assert.deepEqual(
      readJson(log).map((entry: { messageId: number }) => entry.messageId),
      [0, 1],
    );
  });

  it('reaches the records that a migration has copied since the delete', async () => {
    const { home, project, registry, remove } = setUp();
    const { id } = project.session({ old: true, document: true, messages: [shellRun('CANARY')] });
    write(project.oldPath('shell_history'), 'CANARY');
    await remove(id);
    fs.cpSync(project.oldPath(), project.path(), { recursive: true });
    write(project.path('.project_root'), project.cwd);
    project.log(id, 'CANARY');
    await registry.purge({ select: byId(id) }, YES);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('names what holds its text and is not its own, and nothing else', async () => {
    const { home, project, purge } = setUp();
    const toolCalls = [{ name: 'write_file', result: 'Saved to tool-outputs/shell_7.txt' }];
    const messages = [message('gemini', '', START, { toolCalls })];
    const { id, file } = project.session({ prompt: 'mine', messages });
    const imported = project.path('chats', 'session-1767607200000-bbbbbbbb.jsonl');
    const shadow = home.path('.gemini', 'history', 'shop');
    write(home.path('.gemini', 'history', 'shop', '.git', 'HEAD'));
    const named = [
      shadow,
      write(imported, read(file).replaceAll(id, 'bbbbbbbb-1')),
      write(project.path('logs.json'), `[{"sessionId": "${id}", "mess`),
      write(project.path('logs.json.invalid_json.1.bak'), id),
      write(project.path('memory', 'state.json'), [id]),
      write(project.path('tool-outputs', 'shell_7.txt')),
      write(project.path('checkpoints', 'old.json'), { clientHistory: history('mine') }),
      write(home.path('tmp', 'gemini-client-error-Turn-1.json'), { context: history('mine') }),
    ];
    write(project.path('memory', 'MEMORY.md'), 'Unrelated');
    write(project.path('tool-outputs', 'shell_8.txt'));
    write(project.path('checkpoints', 'other.json'), { clientHistory: history('theirs') });
    write(home.path('tmp', 'gemini-client-error-Turn-2.json'), { context: history('theirs') });
    assert.deepEqual(await purge(id), named.sort());
    assertAllExist(named);
  });
});
