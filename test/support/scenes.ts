// For each agent, the sessions that a home needs for a wrong "gone", "empty" or "closed" to show.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { ClaudeStore } from '../fixtures/claude-code';
import { clineScenes } from '../fixtures/cline-subject';
import { CodexStore } from '../fixtures/codex';
import { continueScene } from '../fixtures/continue';
import { CopilotStore } from '../fixtures/copilot-cli';
import { DshStore } from '../fixtures/dsh';
import { GeminiProject } from '../fixtures/gemini-cli';
import { kiloScene } from '../fixtures/kilo-code';
import { GatewayStore } from '../fixtures/llm-gateway';
import { LmStudioStore } from '../fixtures/lmstudio-mcp';
import { newId, OpenCodeStore } from '../fixtures/opencode';
import { OpenCode2Store } from '../fixtures/opencode-2';
import { PiStore } from '../fixtures/pi';
import { rooCodeScenes } from '../fixtures/roo-code-subject';
import { qwenScene } from '../fixtures/qwen-code-subject';
import { VsCodeStore } from '../fixtures/vscode-chat';
import { jsonl, readJson, write } from './files';
import type { TestHome } from './home';
import { idleProcess, runningClaude } from './running';
import { insert } from './sqlite';

export const LONG_AGO = new Date(Date.UTC(2026, 0, 1));

export interface Scene {
  /** Adds a closed session with a prompt, last used long ago. Returns its id. */
  session(): string;
  /** A session in which nothing was said. */
  empty: string;
  /** An id of which only side files or rows are left. */
  leftover?: string;
  /** A session that a fork cannot resume without. */
  needed?: string;
  /** Adds a session that a real process has open, where it makes no other look open. */
  open(): Promise<{ id: string; pid: number }>;
}

function project(home: TestHome, name: string) {
  fs.mkdirSync(home.path('projects', name), { recursive: true });
  return home.path('projects', name);
}

/** A real process with this command line that holds the file's `flock`. */
async function lockHolder(home: TestHome, file: string, commandLine: string) {
  const script = ['bash', '-c', 'exec -a "$0" cat', commandLine];
  const child = home.spawn('flock', ['--no-fork', write(file), ...script]);
  child.stdin!.write('ready');
  await once(child.stdout!, 'data');
  return child.pid!;
}

function claudeCode(home: TestHome): Scene {
  const store = new ClaudeStore(home.root);
  const session = (cwd = project(home, 'shop')) => store.session({ at: LONG_AGO, cwd });
  store.fullSession('live', { at: LONG_AGO });
  const gone = session();
  write(store.path('file-history', gone.id, 'abc@v1'), 'before the edit');
  write(store.path('todos', `${gone.id}-agent-${gone.id}.json`), [{ content: 'Fix it' }]);
  fs.rmSync(gone.transcript);
  const blank = (history: boolean) => {
    const { id, transcript } = store.session({ at: LONG_AGO, history });
    write(transcript, jsonl([{ type: 'mode', mode: 'normal', sessionId: id }]));
    return id;
  };
  // Their transcripts say nothing, yet they are not empty.
  blank(true);
  write(store.path('file-history', blank(false), 'abc@v1'), 'before the edit');
  return {
    session: () => session().id,
    empty: blank(false),
    leftover: gone.id,
    async open() {
      const { id, cwd } = session(project(home, 'open'));
      const { pid } = await runningClaude(
        home,
        store,
        { sessionId: id, cwd },
        { cwd, argv0: 'claude' },
      );
      return { id, pid };
    },
  };
}

function copilotCli(home: TestHome): Scene {
  const store = new CopilotStore(home.root);
  project(home, 'shop');
  store.fullSession('live');
  const gone = store.session({ prompt: 'Gone' });
  fs.rmSync(gone.folder, { recursive: true });
  return {
    session: () => store.session().id,
    empty: store.unused().id,
    leftover: gone.id,
    async open() {
      const made = store.session({ prompt: 'Open' });
      const { pid } = await idleProcess(home, { argv0: 'copilot', cwd: project(home, 'open') });
      store.lock(made, pid);
      return { id: made.id, pid };
    },
  };
}

function vscodeChat(home: TestHome): Scene {
  const store = new VsCodeStore(home.root);
  const workspaceOn = (name: string) =>
    store.workspace(pathToFileURL(project(home, name)).href, name);
  const workspace = workspaceOn('shop');
  workspace.fullChat('live');
  const gone = workspace.chat('Gone');
  write(path.join(workspace.folder, 'chatEditingSessions', gone.id, 'state.json'), {});
  workspace.deleteAsVsCode(gone);
  const empty = '0e0e0e0e-0000-4000-8000-000000000000';
  const state = { version: 3, creationDate: LONG_AGO.getTime(), sessionId: empty, requests: [] };
  write(workspace.file(`${empty}.jsonl`), jsonl([{ kind: 0, v: state }]));
  return {
    session: () => workspace.chat().id,
    empty,
    leftover: gone.id,
    async open() {
      const other = workspaceOn('open');
      const { pid } = await idleProcess(home);
      write(path.join(other.folder, 'vscode.lock'), { pid });
      write(path.join(store.user, 'globalStorage', 'storage.json'), {
        windowsState: { lastActiveWindow: { folder: pathToFileURL(project(home, 'open')).href } },
      });
      return { id: other.chat('Open').id, pid };
    },
  };
}

function codex(home: TestHome): Scene {
  const store = CodexStore.in(home);
  const cwd = project(home, 'shop');
  store.fullThread('live');
  const gone = store.thread({ cwd, unindexed: true });
  write(store.path('shell_snapshots', `${gone.id}.1700000000.sh`), 'export A=1');
  fs.rmSync(gone.file);
  const source = store.thread({ cwd });
  store.thread({ cwd, forkOf: source });
  return {
    session: () => store.thread({ cwd }).id,
    empty: store.thread({ cwd, prompt: '' }).id,
    leftover: gone.id,
    needed: source.id,
    async open() {
      const { id } = store.thread({ cwd });
      const lock = store.path('thread-writer-locks', `${id}.lock`);
      return { id, pid: await lockHolder(home, lock, 'codex resume') };
    },
  };
}

function geminiCli(home: TestHome): Scene {
  const shop = new GeminiProject(home.root);
  shop.fullSession('live');
  const gone = shop.session();
  write(shop.path('tool-outputs', `session-${gone.id}`, 'shell_1.txt'), 'output');
  fs.rmSync(gone.file);
  // Its transcript says nothing, yet it is not empty.
  shop.log(shop.session({ unsaid: true }).id, 'Typed, and never sent');
  return {
    session: () => shop.session().id,
    empty: shop.session({ unsaid: true }).id,
    leftover: gone.id,
    async open() {
      const other = new GeminiProject(home.root, { slug: 'open' });
      const { pid } = await idleProcess(home, { argv0: 'gemini', cwd: other.cwd });
      return { id: other.session().id, pid };
    },
  };
}

function openCode(home: TestHome): Scene {
  const store = new OpenCodeStore(home.root);
  store.fullSession('live');
  store.jsonSession();
  const leftover = newId('ses', store.tick());
  write(store.path('storage', 'session_diff', `${leftover}.json`), [{ patch: 'gone' }]);
  return {
    session: () => store.session().id,
    empty: store.session({ blank: true }).id,
    leftover,
    async open() {
      const cwd = project(home, 'open');
      const { pid } = await idleProcess(home, { argv0: 'opencode', cwd });
      return { id: store.session({ cwd }).id, pid };
    },
  };
}

function openCode2(home: TestHome, store: OpenCode2Store, leftover: string): Scene {
  store.fork(store.fullSession2('live').id);
  store.ownDelete(leftover);
  // It has no message, yet it is not empty.
  store.attach(store.newSession({ blank: true }).id, 'an image');
  return {
    session: () => store.newSession().id,
    empty: store.newSession({ blank: true }).id,
    leftover,
    async open() {
      const { id } = store.newSession();
      const cwd = project(home, 'open');
      // Only its tab tells that a process in another project has it.
      store.openTab(id, 'Open', cwd);
      return { id, pid: (await idleProcess(home, { argv0: 'opencode', cwd })).pid };
    },
  };
}

function freshOpenCode2(home: TestHome): Scene {
  const store = new OpenCode2Store(home.root);
  const { id } = store.newSession();
  const job = { notification_id: id, session_id: id, status: 'completed', recovery: '{}' };
  store.edit((database) => insert(database, 'job', { ...job, time_created: store.tick() }));
  return openCode2(home, store, id);
}

function upgradedOpenCode2(home: TestHome): Scene {
  const old = new OpenCodeStore(home.root);
  old.fullSession('migrated');
  const { id } = old.session();
  return openCode2(home, new OpenCode2Store(home.root).upgrade(), id);
}

function dsh(home: TestHome): Scene {
  const store = new DshStore(home.root);
  project(home, 'shop');
  store.fullSession('live');
  const gone = store.session();
  store.cacheFile(gone, 'Gone');
  fs.rmSync(gone.folder, { recursive: true });
  return {
    session: () => store.session().id,
    empty: store.session({ blank: true }).id,
    leftover: gone.id,
    async open() {
      const cwd = project(home, 'open');
      const { id, folder } = store.session({ generation: 4, cwd });
      return { id, pid: await lockHolder(home, path.join(folder, 'session.lock'), 'harness') };
    },
  };
}

function llmGateway(home: TestHome): Scene {
  const store = new GatewayStore(home);
  store.session('In the usual database');
  // Only the configuration tells of this one.
  store.logs = home.path('data', 'recorder.db');
  write(
    path.join(store.folder, 'config.toml'),
    `[persistence]\npath = ${JSON.stringify(store.logs)}\n`,
  );
  const leftover = store.session('Gone');
  store.evict(leftover);
  store.fullSession('live');
  return {
    session: () => store.session(),
    empty: store.record(),
    leftover,
    async open() {
      const [id, { pid }] = [store.session('Open'), await idleProcess(home)];
      store.turn(id, 'Still working', { status: 'running', pid });
      return { id, pid };
    },
  };
}

function lmStudio(home: TestHome): Scene {
  const store = new LmStudioStore(home.path('.lmstudio-mcp'));
  store.fullSession('live');
  store.task('s_gone', 'Gone');
  const blank = () => {
    const id = store.session();
    const file = store.path('sessions', `${id}.json`);
    write(file, { ...readJson(file), turns: [] });
    return id;
  };
  // It has no turn, yet it is not empty.
  store.task(blank(), 'Never answered', { status: 'failed' });
  return {
    session: () => store.session(),
    empty: blank(),
    leftover: 's_gone',
    async open() {
      const [id, { pid }] = [store.session('Open'), await idleProcess(home)];
      store.task(id, 'Still working', { status: 'running', pid });
      return { id, pid };
    },
  };
}

function pi(home: TestHome): Scene {
  const store = new PiStore(home);
  store.fork(store.fullSession('live'));
  return {
    session: () => store.session().id,
    empty: store.blank().id,
    async open() {
      const cwd = project(home, 'open');
      const { pid } = await idleProcess(home, { argv0: 'pi', cwd });
      return { id: store.session('Open', { cwd }).id, pid };
    },
  };
}

/** By the agent's id, and then by the kind of store. */
export const SCENES: Record<string, Record<string, (home: TestHome) => Scene>> = {
  'claude-code': { 'its store': claudeCode },
  'copilot-cli': { 'its store': copilotCli },
  'vscode-chat': { 'its store': vscodeChat },
  codex: { 'its store': codex },
  'gemini-cli': { 'its store': geminiCli },
  'kilo-code': { 'its store': kiloScene },
  opencode: {
    'a store of version 1': openCode,
    'a fresh store of version 2': freshOpenCode2,
    'a store upgraded to version 2': upgradedOpenCode2,
  },
  dsh: { 'its store': dsh },
  'llm-gateway': { 'its store': llmGateway },
  'lmstudio-mcp': { 'its store': lmStudio },
  pi: { 'its store': pi },
  continue: { 'its store': continueScene },
  cline: clineScenes,
  'roo-code': rooCodeScenes,
  'qwen-code': { 'its store': qwenScene },
};
