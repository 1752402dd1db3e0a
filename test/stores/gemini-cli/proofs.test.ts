import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { GeminiProject, START } from '../../fixtures/gemini-cli';
import { byId, verdicts, YES } from '../../support/answers';
import { append, read, write } from '../../support/files';
import { newHome } from '../../support/home';
import { idleProcess } from '../../support/running';
import {
  hasItsPromptsKept,
  isNoLongerOffered,
  moveBehindLink,
  namedByDelete,
  offeredAs,
  unmount,
} from '../../support/verdicts';

describe('Gemini CLI: an empty session', () => {
  isNoLongerOffered(
    'empty',
    (home) => {
      const project = new GeminiProject(home.root);
      const session = project.session({ unsaid: true });
      project.log(session.id, '/quit');
      return { project, ...session };
    },
    {
      'a prompt was logged for it': ({ project, id }) => project.log(id, 'Never sent'),
      'the prompt log is damaged': ({ project }) => write(project.path('logs.json'), '[{'),
      'it has a plan': ({ project, id }) => write(project.path(id, 'plans', 'a.md'), 'Plan'),
      'it has a checkpoint': ({ project, id }) =>
        write(project.path('checkpoints', 'edit.json'), { messageId: `${id}########0` }),
      'its messages are in a form that is not known': ({ file }) =>
        append(file, [{ $set: { messages: [{ role: 'user', text: 'Hello' }] } }]),
      'it has a field that is not known': ({ file }) =>
        append(file, [{ $set: { turns: ['Hello'] } }]),
    },
  );
});

describe('Gemini CLI: a session whose transcript is gone', () => {
  hasItsPromptsKept((home) => {
    const [project, id] = [new GeminiProject(home.root), randomUUID()];
    project.session();
    for (const old of [false, true]) project.log(id, 'CANARY-gone first', { old });
    project.log(id, 'Second', { time: START + 1000 });
    project.subagent(id, 'CANARY-gone task');
    const ofSubagent = ['user: CANARY-gone task', 'tool-result: CANARY-gone task'];
    return { id, said: ['user: CANARY-gone first', 'user: Second', ...ofSubagent] };
  });

  isNoLongerOffered(
    'prompts',
    (home) => {
      const [project, id] = [new GeminiProject(home.root), randomUUID()];
      project.log(id, 'After the clear');
      return { project, id, live: project.session().file };
    },
    {
      'the chats are on a missing disk': ({ project }) => unmount(project.path('chats')),
      'the prompt log is a link': ({ project }) => moveBehindLink(project.path('logs.json')),
      'its transcript is in another form': ({ project, id }) =>
        write(project.path('chats', `session-2026-01-05T10-00-${id.slice(0, 8)}.jsonl.zst`), 'x'),
      'a file that is not known lies among the chats': ({ project }) =>
        write(project.path('chats', 'sessions.db'), 'x'),
      'a transcript that may have sent the prompt has no header': ({ live }) => write(live, 'torn'),
      'such a transcript has a damaged line': ({ live }) =>
        write(live, read(live).replace('"Tidy up"', '"Tidy')),
    },
  );

  it("does not take a subagent's output for leftovers while its parent's folder is out of sight", async () => {
    const home = newHome();
    const project = new GeminiProject(home.root);
    const { id } = project.session();
    const subagent = project.subagent(id, 'Task');
    unmount(project.path('chats', id));
    assert.deepEqual(await offeredAs(home.registry(), subagent), []);
    assert.deepEqual(await namedByDelete(home.registry(), id), [project.path('chats', id)]);
  });
});

describe('Gemini CLI: what a delete cannot see', () => {
  const away = (place: string) => (unmount(place), place);
  const HIDDEN: Record<string, (project: GeminiProject) => string> = {
    'tool output on a missing disk': (project) => away(project.path('tool-outputs')),
    'older copies on a missing disk': (project) => away(project.oldPath('chats')),
    'an older folder that is a link': (project) => away(project.oldPath()),
    'a damaged prompt log': (project) =>
      write(project.path('logs.json'), read(project.path('logs.json')).slice(0, -1)),
  };
  for (const [what, hide] of Object.entries(HIDDEN)) {
    it(`names ${what}`, async () => {
      const home = newHome();
      const project = new GeminiProject(home.root);
      const { id } = project.fullSession('Canary');
      const place = hide(project);
      assert.deepEqual(await namedByDelete(home.registry(), id), [place]);
    });
  }
});

describe('Gemini CLI: a closed session', () => {
  it('is unknown while Gemini runs and the record of its project is damaged', async () => {
    const home = newHome();
    const project = new GeminiProject(home.root);
    project.session();
    write(project.path('.project_root'), 'garbled');
    await idleProcess(home, { argv0: 'gemini', cwd: project.cwd });
    assert.equal((await home.registry().list()).sessions[0].activity, 'unknown');
  });
});

describe('Gemini CLI: a transcript that has lost its id', () => {
  it('may be a pinned session, and so goes only on its own', async () => {
    const home = newHome();
    const { id, file } = new GeminiProject(home.root).session();
    const registry = home.registry();
    await registry.pin({ refs: byId(id), pinned: true });
    write(file, 'garbled');
    assert.deepEqual(verdicts(await registry.delete({ select: {} }, YES)), ['session/pinned']);
    const [{ sessionId }] = (await registry.list()).sessions;
    assert.deepEqual(verdicts(await registry.delete({ select: byId(sessionId) })), ['deleted']);
  });
});
