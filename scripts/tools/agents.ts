import path from 'node:path';
import { installed, npmInstall } from './shell';

const PLATFORM = `${process.platform}-${process.arch}`;
const EXE = process.platform === 'win32' ? '.exe' : '';

/** The real agents that the tests drive: the package, and its program under `node_modules`. */
const PINNED = {
  'claude-code': [
    '@anthropic-ai/claude-code@2.1.358',
    `@anthropic-ai/claude-code-${PLATFORM}/claude${EXE}`,
  ],
  'copilot-cli': ['@github/copilot@1.0.102', `@github/copilot-${PLATFORM}/copilot${EXE}`],
  codex: ['@openai/codex@0.177.3', '.bin/codex'],
  'gemini-cli': ['@google/gemini-cli@0.72.0', '.bin/gemini'],
  opencode: ['opencode-ai@1.19.5', `opencode-${PLATFORM}/bin/opencode${EXE}`],
};

/** Returns each agent's program. */
export function installAgents(): Record<string, string> {
  const programs = Object.entries(PINNED).map(([agent, [pin, program]]) => {
    const folder = installed(`${agent}-${pin.split('@').at(-1)}`, (prefix) =>
      npmInstall(prefix, [pin]),
    );
    return [agent, path.join(folder, 'node_modules', program)];
  });
  return Object.fromEntries(programs);
}
