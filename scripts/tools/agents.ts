import path from 'node:path';
import { installed, npmInstall } from './shell';

const PLATFORM = `${process.platform}-${process.arch}`;
const EXE = process.platform === 'win32' ? '.exe' : '';

const DSH_VERSION = '0.1.0-rc.8';

/** npm takes minutes to resolve the Harness's peers, and then picks a cordis that it crashes on. */
const DSH_PEERS = [
  ...[
    'anonymous-user-id',
    'atomic-write',
    'bash-local',
    'code-runtime',
    'compaction',
    'fs',
    'invariants',
    'output-retention',
    'sandbox',
    'scope',
    'session-telemetry',
    'session-title-llm',
    'shell',
    'spill',
    'subagent-in-process-driver',
    'timeout',
    'workflow',
  ].map((name) => `@deepseek-ai/dsh-${name}@${DSH_VERSION}`),
  '@deepseek-ai/cordis@4.0.1',
  '@deepseek-ai/cordis-plugin-group@1.0.1',
  '@deepseek-ai/cordis-plugin-hmr@1.0.16',
  '@deepseek-ai/cordis-plugin-include@1.0.6',
  '@deepseek-ai/cordis-plugin-loader@1.0.2',
  '@deepseek-ai/cordis-plugin-timer@1.1.3',
];

type Pin = [pinnedPackage: string, programInNodeModules: string, ...npmArguments: string[]];

/** The real agents that the tests drive. */
const PINNED: Record<string, Pin> = {
  'claude-code': [
    '@anthropic-ai/claude-code@2.1.358',
    `@anthropic-ai/claude-code-${PLATFORM}/claude${EXE}`,
  ],
  'copilot-cli': ['@github/copilot@1.0.102', `@github/copilot-${PLATFORM}/copilot${EXE}`],
  codex: ['@openai/codex@0.177.3', '.bin/codex'],
  'gemini-cli': ['@google/gemini-cli@0.72.0', '.bin/gemini'],
  opencode: ['opencode-ai@1.19.5', `opencode-${PLATFORM}/bin/opencode${EXE}`],
  'opencode-2': [`@opencode/cli-${PLATFORM}@2.2.5`, `@opencode/cli-${PLATFORM}/bin/opencode${EXE}`],
  'kilo-code': [`@kilocode/cli-${PLATFORM}@7.7.9`, `@kilocode/cli-${PLATFORM}/bin/kilo${EXE}`],
  pi: ['@earendil-works/pi-coding-agent@1.10.0', '.bin/pi'],
  continue: ['@continuedev/cli@1.5.47', '.bin/cn'],
  cline: [`@cline/cli-${PLATFORM}@3.0.76`, `@cline/cli-${PLATFORM}/bin/cline${EXE}`],
  'qwen-code': ['@qwen-code/qwen-code@0.24.4', '.bin/qwen'],
  dsh: [
    `@deepseek-ai/dsh@${DSH_VERSION}`,
    '.bin/dsh',
    '--save-exact',
    '--legacy-peer-deps',
    ...DSH_PEERS,
  ],
};

/** Returns each agent's program. */
export function installAgents(): Record<string, string> {
  const programs = Object.entries(PINNED).map(([agent, [pin, program, ...npmArguments]]) => {
    const folder = installed(`${agent}-${pin.split('@').at(-1)}`, (prefix) =>
      npmInstall(prefix, [pin, ...npmArguments]),
    );
    return [agent, path.join(folder, 'node_modules', program)];
  });
  return Object.fromEntries(programs);
}
