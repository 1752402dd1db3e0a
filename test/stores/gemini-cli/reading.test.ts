import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { DAY_MS } from '../../../src/system/time';
import { GeminiProject, lastUpdated, message, START, toolRun } from '../../fixtures/gemini-cli';
import { append, jsonl, read, write } from '../../support/files';
import { newHome } from '../../support/home';
import { needs } from '../../support/needs';
import { hasItsLeftoversCleaned, isReadAndSearched, SAID } from '../../support/reading';
import { idleProcess } from '../../support/running';

function setUp() {
  const home = newHome();
  const registry = home.registry();
  return {
    home,
    registry,
    project: new GeminiProject(home.root),
    async suggested(group: string) {
      const { groups, warnings } = await registry.suggest();
      assert.deepEqual(warnings, []);
      const { sessions } = groups.find(({ id }) => id === group)!;
      return sessions.map(({ sessionId }) => sessionId).sort();
    },
    async conversation(id: string) {
      const { messages } = await registry.read({ ref: { id } });
      return messages.map(({ role, tool, text }) => [role, tool, text].filter(Boolean).join(' | '));
    },
  };
}

describe('Gemini CLI: a conversation', () => {
  for (const document of [false, true]) {
    describe(
      document ? 'as a document, with a tool output file' : 'as lines, with a subagent',
      () => {
        isReadAndSearched((home) => {
          const project = new GeminiProject(home.root);
          project.fullSession('CANARY-other');
          const agentId = randomUUID();
          const messages = [
            ...toolRun(SAID.toolInput, `${SAID.toolOutput}\nFor full output see: /a.txt`, {
              agentId,
            }),
            message('gemini', SAID.assistant),
          ];
          const { id } = project.session({ prompt: SAID.user, messages, document, old: document });
          if (document)
            write(project.oldPath('tool-outputs', `session-${id}`, 'a.txt'), SAID.aside);
          else
            fs.rmSync(
              project.path('tool-outputs', `session-${project.subagent(id, SAID.aside, agentId)}`),
              {
                recursive: true,
              },
            );
          return { id };
        });
      },
    );
  }

  it('has each turn once across updates and copies, with injected context as notes', async () => {
    const { project, conversation } = setUp();
    const again = () => message('user', 'Again');
    const messages = [
      message('user', 'See @a.ts\n--- Content from referenced files ---\nlet a;', START, {
        displayContent: [{ text: 'See @a.ts' }],
      }),
      message('gemini', '', START, { thoughts: [{ subject: 'Plan', description: 'Look first' }] }),
      ...toolRun('ls', 'a.ts'),
      again(),
      again(),
    ];
    const { id, file } = project.session({ messages });
    write(
      project.oldPath('chats', file.slice(project.path('chats').length)),
      read(file) + jsonl([message('error', 'Only here', START)]),
    );
    fs.appendFileSync(file, '{"id":"torn","ty\n');
    append(file, [{ $set: { messages } }]);
    assert.deepEqual(await conversation(id), [
      'note | Hi',
      'user | Tidy up',
      'assistant | Sure.',
      'user | See @a.ts',
      'note | --- Content from referenced files ---\nlet a;',
      'thinking | Plan\nLook first',
      'tool-call | run_shell_command | command: ls',
      'tool-result | run_shell_command | a.ts',
      'user | Again',
      'user | Again',
      'note | [Left out: 1 record that cannot be read.]',
      'note | Only here',
    ]);
  });

  it('is read up to the tear in a document', async () => {
    const { project, conversation } = setUp();
    const { id, file } = project.session({ document: true });
    write(file, read(file).split('Sure.')[0]);
    assert.deepEqual(await conversation(id), [
      'note | Hi',
      'user | Tidy up',
      'note | [Left out: 1 record that cannot be read.]',
    ]);
  });

  it('is empty only if nothing was said in any copy, not if it is damaged', async () => {
    const { project, suggested } = setUp();
    const empty = [false, true].map((document) => project.session({ unsaid: true, document }).id);
    project.session({ unsaid: true, messages: [message('user', '/usr/bin/make fails')] });
    project.session({ id: project.session({ unsaid: true }).id, old: true });
    fs.appendFileSync(project.session({ unsaid: true }).file, '{"id":"torn","ty');
    write(project.session().file, '');
    assert.deepEqual(await suggested('empty'), empty.sort());
  });

  it('is resumed with its home named only when that is not the default', async () => {
    const { home, project, registry } = setUp();
    home.configure({ extraRoots: { 'gemini-cli': ['~/work/.gemini', '~/backup'] } });
    const inStore = (...names: string[]) =>
      new GeminiProject(home.root, { store: home.path(...names) }).session();
    const [usual, other] = [project.session(), inStore('work', '.gemini')];
    assert.deepEqual(await registry.resumption({ id: usual.id }), {
      program: 'gemini',
      args: ['--resume', usual.id],
    });
    assert.deepEqual(await registry.resumption({ id: other.id }), {
      program: 'gemini',
      args: ['--resume', other.id],
      variables: { GEMINI_CLI_HOME: home.path('work') },
    });
    for (const [{ id }, advice] of [
      [inStore('backup'), /named \.gemini/],
      [project.session({ unsaid: true }), /no conversation/],
      [project.session({ old: true }), /old folder/],
      [new GeminiProject(home.root, { slug: 'blog' }).session({ old: true }), /not known/],
    ] as const)
      assert.match(JSON.stringify(await registry.resumption({ id })), advice);
  });

  it('is renamed by a summary line, and labelled if it is a document', async () => {
    const { project, registry } = setUp();
    const [lines, document] = [false, true].map((document) =>
      project.session({ document, summary: 'Old' }),
    );
    const before = read(document.file);
    assert.equal(await registry.rename({ ref: { id: lines.id }, title: 'New' }), 'natively');
    assert.equal(await registry.rename({ ref: { id: document.id }, title: 'New' }), 'label');
    assert.deepEqual([lastUpdated(lines.file), read(document.file)], [START, before]);
  });
});

describe('Gemini CLI: its own sweep', () => {
  const retention = (sessionRetention: object) =>
    `// Mine\n${JSON.stringify({ general: { sessionRetention } })}`;
  const cases: [string, Record<string, object>, number | undefined][] = [
    ['by default', {}, 30],
    ["by the person's setting", { user: { maxAge: '2w' } }, 14],
    ['never when it is off', { user: { enabled: false } }, undefined],
    ['never when its age is below the minimum', { user: { maxAge: '5h' } }, undefined],
    ["by a project's shorter age", { project: { maxAge: '3d' } }, 3],
    ["not by a project's longer age, which needs trust", { project: { maxAge: '2m' } }, 30],
    ["by the system's setting above all", { user: { maxAge: '3d' }, system: { maxAge: '9d' } }, 9],
  ];
  for (const [name, settings, days] of cases) {
    it(`is due ${name}`, async () => {
      const home = newHome();
      const project = new GeminiProject(home.root);
      const files: Record<string, string> = {
        user: home.path('.gemini', 'settings.json'),
        project: home.path('projects', 'shop', '.gemini', 'settings.json'),
        system: (home.variables.GEMINI_CLI_SYSTEM_SETTINGS_PATH = home.path('system.json')),
      };
      for (const [scope, value] of Object.entries(settings)) write(files[scope], retention(value));
      const time = Date.now() - 100 * DAY_MS;
      // The oldest copy decides, unless it is in the hash-named folder.
      const { id } = project.session({ time, document: true });
      project.session({ id, time: Date.now() });
      project.session({ id, time: time - DAY_MS, old: true });
      const [{ sweepsAt }] = (await home.registry().list()).sessions;
      assert.equal(sweepsAt, days && new Date(time + days * DAY_MS).toISOString());
    });
  }

  it('is put off for every copy of a pinned session that has become due', async () => {
    const { home, project, registry } = setUp();
    const time = Date.now();
    const [pinned, other] = [project.session({ time }), project.session({ time })];
    const copy = project.session({ id: pinned.id, time: time - 1000, document: true });
    const stub = project.stub(project.path('chats', `session-x-${pinned.id.slice(0, 8)}.jsonl`));
    await registry.pin({ refs: [{ id: pinned.id }], pinned: true });
    assert.equal(lastUpdated(pinned.file), time);
    const later = time + 20 * DAY_MS;
    await home.registry({ env: home.envWith({ now: () => new Date(later) }) }).maintain();
    assert.ok(fs.existsSync(stub), 'only a restore sets a neighbour aside');
    assert.deepEqual(
      [pinned, copy, other].map(({ file }) => lastUpdated(file)),
      [later, later - 1000, time],
    );
  });
});

describe('Gemini CLI: leftovers', () => {
  hasItsLeftoversCleaned((home) => {
    const project = new GeminiProject(home.root);
    project.fullSession('CANARY-other');
    const id = randomUUID();
    for (const old of [false, true]) project.log(id, '/quit', { old });
    write(project.path('tool-outputs', `session-${id}`, 'a.txt'), 'CANARY-gone');
    write(project.path(id, 'plans', 'plan.md'), 'CANARY-gone');
    return { id, state: () => project.state() };
  });

  it("leaves out an id that holds a live session's prompts or files", async () => {
    const { project, suggested } = setUp();
    const [cleared, planned, gone] = [randomUUID(), randomUUID(), randomUUID()];
    const plan = write(project.path(planned, 'plans', 'plan.md'), 'Plan');
    project.session({ prompt: 'After the clear', messages: toolRun(`cat ${plan}`, 'Plan') });
    project.log(cleared, '/clear');
    project.log(cleared, 'After the clear');
    project.log(gone, 'After the clear', { time: START - DAY_MS });
    write(project.path('notes', 'mine.md'), 'Not named for a session');
    assert.deepEqual([await suggested('leftovers'), await suggested('prompts')], [[], [gone]]);
  });

  it('leaves out the ids that a damaged transcript may have', async () => {
    const { project, suggested } = setUp();
    const { id, file } = project.session();
    write(file, 'torn');
    write(project.path('tool-outputs', `session-${id}`, 'a.txt'), 'Output');
    assert.deepEqual(await suggested('leftovers'), []);
  });

  it('has none in a project where Gemini runs', async () => {
    needs('the working folders of processes');
    const { home, project, suggested } = setUp();
    const ids = [project, new GeminiProject(home.root, { slug: 'wiki' })].map((each) => {
      const { id } = each.session();
      each.log(id, 'Tidy up');
      fs.rmSync(each.path('chats'), { recursive: true });
      return id;
    });
    await idleProcess(home, { cwd: project.cwd, argv0: 'gemini' });
    assert.deepEqual(await suggested('prompts'), [ids[1]]);
  });
});
