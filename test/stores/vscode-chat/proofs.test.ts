import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { INDEX, VsCodeStore, type Workspace } from '../../fixtures/vscode-chat';
import { byId, YES } from '../../support/answers';
import { append, jsonl, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { idleProcess } from '../../support/running';
import { withDatabase } from '../../support/sqlite';
import {
  hasItsPromptsKept,
  isNoLongerOffered,
  moveBehindLink,
  assertRefusedWithout,
  namedByDelete,
  unmount,
} from '../../support/verdicts';

const workspaceIn = (home: TestHome, project = home.root) =>
  new VsCodeStore(home.root).workspace(pathToFileURL(project).href);
const editsOf = ({ folder }: Workspace, ...names: string[]) =>
  path.join(folder, 'chatEditingSessions', ...names);
const copilotsOf = ({ folder }: Workspace, ...names: string[]) =>
  path.join(folder, 'GitHub.copilot-chat', ...names);
const editState = (operations: object[]) => ({
  version: 2,
  initialFileContents: [],
  timeline: { checkpoints: [{ epoch: 0 }], fileBaselines: [], operations },
  recentSnapshot: { entries: [] },
});

describe('VS Code Chat: an empty chat', () => {
  const blank = (version: number) => jsonl([{ kind: 0, v: { version, requests: [] } }]);
  isNoLongerOffered(
    'empty',
    (home) => {
      const [workspace, id] = [workspaceIn(home), randomUUID()];
      write(editsOf(workspace, id, 'state.json'), editState([]));
      return { workspace, id, file: write(workspace.file(`${id}.jsonl`), blank(3)) };
    },
    {
      'it has edits': ({ workspace, id }) =>
        write(editsOf(workspace, id, 'state.json'), editState([{ type: 'textEdit' }])),
      'it has a snapshot of a file': ({ workspace, id }) =>
        write(editsOf(workspace, id, 'contents', 'a1'), 'Before the edit'),
      'Copilot has its transcript': ({ workspace, id }) =>
        write(copilotsOf(workspace, 'transcripts', `${id}.jsonl`), '{}'),
      'Copilot has its turns': ({ workspace, id }) => workspace.store.rows(id, 'Hello'),
      'an image was pasted into it': ({ file }) =>
        append(file, [{ kind: 1, k: ['inputState', 'attachments'], v: [{ kind: 'image' }] }]),
      'its format is newer': ({ file }) => write(file, blank(4)),
      'a copy is in a workspace on a missing disk': ({ workspace, id }) => {
        const other = workspace.store.workspace();
        other.chat('Hello', { id });
        unmount(other.folder);
      },
    },
  );
});

describe('VS Code Chat: a chat whose file is gone', () => {
  const removed = (home: TestHome) => {
    const workspace = workspaceIn(home);
    const { id, file } = workspace.chat('CANARY-gone');
    workspace.store.rows(id, 'CANARY-gone');
    fs.rmSync(file);
    return { workspace, id };
  };

  describe('with its turns', () =>
    hasItsPromptsKept((home) => ({ ...removed(home), said: ['user: CANARY-gone'] })));

  describe("with Copilot's transcript", () =>
    hasItsPromptsKept((home) => {
      const { workspace, id } = removed(home);
      append(copilotsOf(workspace, 'transcripts', `${id}.jsonl`), [
        { type: 'user.message', data: { content: 'CANARY-gone' } },
        { type: 'assistant.message', data: { content: 'Done.' } },
      ]);
      return { id, said: ['user: CANARY-gone', 'assistant: Done.'] };
    }));

  isNoLongerOffered(
    'leftovers',
    (home) => {
      const workspace = workspaceIn(home);
      const chat = workspace.fullChat('Canary');
      workspace.deleteAsVsCode(chat);
      return { workspace, id: chat.id };
    },
    {
      'the index has another version': ({ workspace }) =>
        workspace.set({ [INDEX]: { version: 2, entries: {} } }),
      'the state has another schema': ({ workspace }) =>
        withDatabase(workspace.state, (state) => state.exec('ALTER TABLE ItemTable RENAME TO t')),
      "another workspace's state is damaged": ({ workspace }) =>
        write(workspace.store.workspace().state, 'x'.repeat(4096)),
      'another workspace is behind a link': ({ workspace }) =>
        moveBehindLink(workspace.store.workspace().folder),
      'the edits are behind a link': ({ workspace }) => moveBehindLink(editsOf(workspace)),
    },
  );
});

describe('VS Code Chat: a chat whose project is not here', () => {
  isNoLongerOffered(
    'project-gone',
    (home) => {
      const workspace = workspaceIn(home, home.path('gone'));
      return { home, workspace, ...workspace.chat() };
    },
    {
      'it has an older copy in a project that exists': ({ home, id }) =>
        fs.utimesSync(workspaceIn(home).chat('Hello', { id }).file, 1, 1),
      'its project is remote': ({ workspace }) =>
        write(path.join(workspace.folder, 'workspace.json'), {
          folder: 'vscode-remote://ssh-remote%2Bbox/srv/not-here',
        }),
    },
  );
});

describe('VS Code Chat: what a delete cannot see', () => {
  const away = (place: string) => (unmount(place), place);
  const HIDDEN: Record<string, (workspace: Workspace, id: string) => string> = {
    'edits on a missing disk': (workspace) => away(editsOf(workspace)),
    'a damaged state': ({ state }) => write(state, 'x'.repeat(4096)),
    'a copy that is a link': ({ store }, id) => away(store.workspace().chat('Copy', { id }).file),
  };
  for (const [what, hide] of Object.entries(HIDDEN)) {
    it(`names ${what}`, async () => {
      const home = newHome();
      const workspace = workspaceIn(home);
      const { id } = workspace.fullChat('Canary');
      const place = hide(workspace, id);
      assert.deepEqual(await namedByDelete(home.registry(), id), [place]);
    });
  }

  it('is refused while its state or its turns are on a missing disk', async () => {
    const home = newHome();
    const workspace = workspaceIn(home);
    for (const database of [workspace.state, workspace.store.sessionStore])
      await assertRefusedWithout(home.registry(), workspace.fullChat('Canary').id, database);
  });

  it("has the purge name a profile's database", async () => {
    const home = newHome();
    const workspace = workspaceIn(home);
    const { store } = workspace;
    const { id } = workspace.fullChat('Canary');
    const copy = store.sessionStore.replace(store.user, path.join(store.user, 'profiles', 'a1'));
    fs.cpSync(store.sessionStore, copy);
    const { outcomes } = await home.registry().delete({ select: byId(id), purge: true }, YES);
    assert.deepEqual(
      outcomes[0].remaining?.map((each) => each.path),
      [copy],
    );
  });
});

describe('VS Code Chat: a closed chat', () => {
  const announcement = (home: TestHome) => home.path('.session-registry', 'windows', 'a.json');
  const storage = ({ store }: Workspace) => path.join(store.user, 'globalStorage', 'storage.json');
  type Doubt = (home: TestHome, workspace: Workspace) => unknown;
  const DOUBTS: Record<string, [arrange: Doubt, ofOthers: string]> = {
    'its lock is old and damaged': [
      (_, { folder }) => fs.utimesSync(write(path.join(folder, 'vscode.lock'), '{"pi'), 1, 1),
      'closed',
    ],
    'the record of its workspace is damaged': [
      (_, { folder }) => write(path.join(folder, 'workspace.json'), '{'),
      'closed',
    ],
    'a window on another host has announced its workspace': [
      (home, { store, folder }) =>
        write(announcement(home), {
          ...{ place: 'elsewhere 1', pid: 1, start: '1', terminalPids: [], focusedAt: 0 },
          ...{ socket: '', token: '', editor: { userFolder: store.user, workspaceFolder: folder } },
        }),
      'closed',
    ],
    'an announcement is damaged': [(home) => write(announcement(home), '{'), 'unknown'],
    'the open workspaces are recorded in a form that is not known': [
      (_, workspace) => write(storage(workspace), { windows: [] }),
      'unknown',
    ],
  };
  for (const [when, [arrange, ofOthers]] of Object.entries(DOUBTS)) {
    it(`is unknown while VS Code runs and ${when}`, async () => {
      const home = newHome();
      const workspace = workspaceIn(home);
      const ids = [workspace.chat().id, workspace.store.workspace().chat().id];
      write(storage(workspace), {
        windowsState: { lastActiveWindow: { folder: 'file:///third' } },
      });
      await idleProcess(home, { args: [`--user-data-dir=${path.dirname(workspace.store.user)}`] });
      const activities = async () => {
        const { sessions } = await home.registry().list();
        return ids.map((id) => sessions.find(({ sessionId }) => sessionId === id)?.activity);
      };
      assert.deepEqual(await activities(), ['closed', 'closed']);
      arrange(home, workspace);
      assert.deepEqual(await activities(), ['unknown', ofOthers]);
    });
  }

  it('is not put in doubt by a damaged announcement from before the system started', async () => {
    const home = newHome();
    const workspace = workspaceIn(home);
    const { id } = workspace.chat();
    write(storage(workspace), { windowsState: { lastActiveWindow: { folder: 'file:///third' } } });
    await idleProcess(home, { args: [`--user-data-dir=${path.dirname(workspace.store.user)}`] });
    fs.utimesSync(write(announcement(home), '{'), 2, 2);
    const activity = async (bootedAt: number) =>
      (await home.registry({ env: home.envWith({ bootedAt }) }).show({ id })).activity;
    assert.deepEqual([await activity(1000), await activity(3000)], ['unknown', 'closed']);
  });
});
