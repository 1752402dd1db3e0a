import assert from 'node:assert/strict';
import fs from 'node:fs';
import { LmStudioStore } from '../../fixtures/lmstudio-mcp';
import { byId, YES } from '../../support/answers';
import { filesBelow, read, readJson, symlink, write } from '../../support/files';
import { newHome } from '../../support/home';
import { hasItsLeftoversCleaned, isReadAndSearched, linesOf, SAID } from '../../support/reading';
import { idleProcess } from '../../support/running';

function setUp(home = newHome()) {
  const [store, registry] = [new LmStudioStore(home.path('.lmstudio-mcp')), home.registry()];
  const fileOf = (id: string) => store.path('sessions', `${id}.json`);
  const sessionWith = (fields: object) => {
    const id = store.session();
    write(fileOf(id), { ...readJson(fileOf(id)), ...fields });
    return id;
  };
  const age = () => filesBelow(store.folder).forEach((file) => fs.utimesSync(file, 1, 1));
  const said = async (id: string) =>
    (await registry.read({ ref: { id } })).messages.map(({ text }) => text);
  const suggested = async (group: string) =>
    (await registry.suggest()).groups
      .flatMap(({ id, sessions }) => (id === group ? sessions : []))
      .map(({ sessionId }) => sessionId);
  return { home, store, registry, fileOf, sessionWith, age, said, suggested };
}

describe('LM Studio: a conversation', () => {
  isReadAndSearched((home) => {
    const { store, sessionWith } = setUp(home);
    store.fullSession('CANARY-other');
    const call = { tool: 'shell', arguments: { command: SAID.toolInput }, output: SAID.toolOutput };
    const id = sessionWith({
      turns: [
        { role: 'user', content: SAID.user },
        { role: 'assistant', content: SAID.assistant, tool_calls: [call] },
      ],
    });
    store.task(id, SAID.user, {
      answer: SAID.assistant,
      reasoning: SAID.aside,
      tool_calls: [call],
    });
    return { id };
  });

  it('has each task in its place and once, and the turns that only a draft has', async () => {
    const { home, store, registry, fileOf, sessionWith } = setUp();
    const at = (minute: number) => `2026-03-01T10:0${minute}:00.000Z`;
    const turns = [
      { role: 'user', content: 'Look', images: 2, files: ['/notes.txt'], at: at(1) },
      { role: 'assistant', content: 'Tomatoes', at: at(1) },
      { role: 'system', content: 'Context compacted. Summary:\nRed', at: at(3) },
    ];
    const id = sessionWith({ turns });
    const done = { answer: 'Tomatoes', reasoning: 'Round', warning: 'Rebuilt' };
    store.task(id, 'Look', { ...done, started_at: at(0) });
    const cancelled = { status: 'cancelled', progress: { partial: 'Sev' }, error: 'Aborted' };
    store.task(id, 'Count', { ...cancelled, started_at: at(2) });
    const unsaved = { role: 'user', content: 'Unsaved', at: at(4) };
    write(`${fileOf(id)}.77.tmp`, { id, turns: [...turns, unsaved] });
    write(`${fileOf(id)}.78.tmp`, '{"turns": [{"role": "user", "content": "Lo');
    const expected = [
      'user: Look',
      'note: /notes.txt\n[images: 2]',
      'thinking: Round',
      'assistant: Tomatoes',
      'note: Rebuilt',
      'user: Count',
      'assistant: Sev',
      'note: Aborted',
      'note: Context compacted. Summary:\nRed',
      'user: Unsaved',
    ];
    assert.deepEqual(await linesOf(home, id), expected);
    await registry.delete({ select: byId(id) });
    assert.deepEqual(await linesOf(home, id), expected);
  });

  it('is read as far as a torn file goes', async () => {
    const { store, fileOf, said } = setUp();
    const id = store.session('Kept', 'Lost');
    const text = read(fileOf(id));
    write(fileOf(id), text.slice(0, text.indexOf('"assistant"')));
    assert.deepEqual(await said(id), ['Kept', '[Left out: 1 record that cannot be read.]']);
  });

  it('is empty only with no turn, instructions or task, and not if it is damaged', async () => {
    const { store, fileOf, sessionWith, suggested } = setUp();
    store.session();
    const [blank, failed, torn] = [1, 2, 3].map(() => sessionWith({ turns: [] }));
    sessionWith({ turns: [], system_prompt: 'Be a gardener' });
    store.task(failed, 'Unanswered', { status: 'failed' });
    write(fileOf(torn), `{"id": "${torn}", "turns": [`);
    assert.deepEqual(await suggested('empty'), [blank]);
  });

  it('says how it is continued', async () => {
    const { store, registry } = setUp();
    const id = store.session();
    assert.match(
      JSON.stringify(await registry.resumption({ id })),
      new RegExp(`session_send.*${id}`),
    );
  });
});

describe('LM Studio: leftovers', () => {
  hasItsLeftoversCleaned((home) => {
    const { store, fileOf, age } = setUp(home);
    store.fullSession('CANARY-other');
    const id = store.fullSession('CANARY-gone');
    fs.rmSync(fileOf(id));
    age();
    return { id, state: () => home.snapshot() };
  });

  it('leave out a linked session, a locked one, and one that is being created', async () => {
    const { home, store, fileOf, age, suggested } = setUp();
    const linked = store.fullSession('Linked');
    fs.renameSync(fileOf(linked), home.path('elsewhere.json'));
    for (const id of ['s_gone', 's_locked', '../odd']) store.task(id, 'Hi');
    age();
    symlink(home.path('elsewhere.json'), fileOf(linked));
    write(store.path('sessions', 's_locked.lock'), { pid: (await idleProcess(home)).pid });
    write(`${fileOf('s_new')}.77.tmp`, { id: 's_new' });
    assert.deepEqual(await suggested('prompts'), ['s_gone']);
    fs.renameSync(store.path('sessions'), home.path('unmounted'));
    assert.deepEqual(await suggested('prompts'), []);
  });

  it('are read from their tasks in the trash', async () => {
    const { store, registry, age, said } = setUp();
    store.session();
    store.task('s_gone', 'Asked', { answer: 'Answered' });
    age();
    await registry.delete({ select: { group: byId('s_gone') } }, YES);
    assert.deepEqual(await said('s_gone'), ['Asked', 'Answered']);
  });
});
