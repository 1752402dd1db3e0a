import type { AgentFactory } from '../../src/model/agent';
import { ClaudeStore } from '../fixtures/claude-code';
import { clineSubject } from '../fixtures/cline-subject';
import { CodexStore } from '../fixtures/codex';
import { continueSubject } from '../fixtures/continue';
import { CopilotStore } from '../fixtures/copilot-cli';
import { DshStore } from '../fixtures/dsh';
import { GeminiProject, START } from '../fixtures/gemini-cli';
import { kiloSubject } from '../fixtures/kilo-code';
import { GatewayStore } from '../fixtures/llm-gateway';
import { GatewayServer } from '../fixtures/llm-gateway-server';
import { LmStudioStore } from '../fixtures/lmstudio-mcp';
import { OpenCodeStore } from '../fixtures/opencode';
import { PiStore } from '../fixtures/pi';
import { rooCodeSubject } from '../fixtures/roo-code-subject';
import { qwenSubject } from '../fixtures/qwen-code-subject';
import { VsCodeStore } from '../fixtures/vscode-chat';
import type { Subject } from './every-step';
import type { TestHome } from './home';
import { snapshotWithRows } from './sqlite';

export interface AgentSubject {
  /** Writes the subject, with every kind of part, and another session whose canary is `CANARY-other`. */
  build(home: TestHome, canary?: string): Subject;
  /** Its conversations are rows or records, so the damage that files suffer does not apply. */
  inDatabase?: boolean;
}

const CANARY = 'CANARY-gone';

/** What the conformance suite puts each agent through, by the agent's id. */
export const SUBJECTS: Record<string, AgentSubject> = {
  'claude-code': {
    build(home, canary = CANARY) {
      const store = new ClaudeStore(home.root);
      store.session({ prompt: 'CANARY-other' });
      const { id } = store.fullSession(canary);
      store.session();
      return { id, canary, state: () => home.snapshot() };
    },
  },
  'copilot-cli': {
    build(home, canary = 'CANARY-zvanished') {
      const store = new CopilotStore(home.root);
      store.fullSession('CANARY-other');
      const { id } = store.fullSession(canary);
      store.session();
      // A full-text index splits the word, and shares its start with the other canary.
      return { id, canary: canary.slice(-8), state: () => snapshotWithRows(home) };
    },
  },
  'vscode-chat': {
    build(home, canary = CANARY) {
      const workspace = new VsCodeStore(home.root).workspace();
      workspace.chat('CANARY-other');
      const { id } = workspace.fullChat(canary);
      workspace.store.rows(workspace.chat().id, 'CANARY-other');
      return { id, canary, state: () => snapshotWithRows(home) };
    },
  },
  codex: {
    build(home, canary = CANARY) {
      const store = CodexStore.in(home);
      store.fullThread('CANARY-other');
      const { id } = store.fullThread(canary);
      store.thread({ name: 'A later one' });
      return { id, canary, state: () => snapshotWithRows(home) };
    },
  },
  'gemini-cli': {
    build(home, canary = CANARY) {
      const project = new GeminiProject(home.root);
      const other = project.session({ prompt: 'CANARY-other' });
      project.log(other.id, 'CANARY-other', { time: START - 1000 });
      const { id } = project.fullSession(canary);
      project.log(other.id, 'CANARY-other again', { time: START + 1000 });
      return { id, canary, state: () => project.state() };
    },
  },
  opencode: {
    inDatabase: true,
    build(home, canary = CANARY) {
      const store = new OpenCodeStore(home.root);
      store.fullSession('CANARY-other');
      const { id, at } = store.fullSession(canary);
      store.jsonSession({ id, at, prompt: canary });
      return { id, canary, state: () => snapshotWithRows(home) };
    },
  },
  dsh: {
    build(home, canary = CANARY) {
      const store = new DshStore(home.root);
      store.fullSession('CANARY-other');
      const { id } = store.fullSession(canary);
      store.register(store.session());
      return { id, canary, state: () => home.snapshot() };
    },
  },
  'llm-gateway': {
    inDatabase: true,
    build(home, canary = CANARY) {
      const store = new GatewayStore(home);
      store.session('CANARY-other');
      const id = store.fullSession(canary);
      store.session();
      return { id, canary, state: () => store.state() };
    },
  },
  'lmstudio-mcp': {
    build(home, canary = CANARY) {
      const store = new LmStudioStore(home.path('.lmstudio-mcp'));
      store.fullSession('CANARY-other');
      return { id: store.fullSession(canary), canary, state: () => home.snapshot() };
    },
  },
  pi: {
    build(home, canary = CANARY) {
      const store = new PiStore(home);
      store.fullSession('CANARY-other');
      return { id: store.fullSession(canary).id, canary, state: () => home.snapshot() };
    },
  },
  continue: continueSubject,
  cline: clineSubject,
  'roo-code': rooCodeSubject,
  'kilo-code': kiloSubject,
  'qwen-code': qwenSubject,
};

/** A gateway session with its requests in SQLite and its jobs on the server. */
export function gatewayOnServer(home: TestHome, port: number): Subject {
  const gateway = new GatewayServer(home, port, 21);
  gateway.session('CANARY-other');
  return { id: gateway.fullSession(CANARY), canary: CANARY, state: () => gateway.state() };
}

/** Looking for the other agents' stores would take half of a test's time. */
export function alone(agent: string, build: AgentSubject['build']): AgentSubject['build'] {
  let own: AgentFactory[] | undefined;
  return (home, canary) => {
    home.agents = own ??= home.agents.filter((create) => home.agent(create).id === agent);
    return build(home, canary);
  };
}

type Suite = (subject: AgentSubject, id: string) => void;

/** The registries of a home in which the subject is built have only its agent. */
export function forAgents(ids: readonly string[], what: string, suite: Suite) {
  for (const id of ids)
    describe(`${id}: ${what}`, () =>
      suite({ ...SUBJECTS[id], build: alone(id, SUBJECTS[id].build) }, id));
}

export const forEveryAgent = (what: string, suite: Suite) =>
  forAgents(Object.keys(SUBJECTS), what, suite);
