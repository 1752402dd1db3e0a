// usage: tsx scripts/test.ts SUITE... [mocha options]
// Installs what the suites need, then runs each with a throw-away home and no inherited variables.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { TestTools } from '../test/support/tools';
import { eventually } from '../test/support/wait';
import { installAgents } from './tools/agents';
import { installChromium } from './tools/chromium';
import { installCodeServer } from './tools/code-server';
import { downloadDesktop } from './tools/desktop';
import { installPackage } from './tools/installs';
import { runMocha, runMochaUnderWine } from './tools/mocha';
import { installPostgres } from './tools/postgres';
import { installPowerShell } from './tools/powershell';
import { makeThrowawayHome, throwawayVariables } from './tools/throwaway';

const browserEditor = (): TestTools => ({
  codeServer: installCodeServer(),
  chromium: installChromium(),
});

/** Each is the folder of that name in `test`. */
interface Suite {
  timeoutMs: number;
  tools(): Promise<TestTools>;
  /** Its files run side by side, and their thousands of small homes go on a RAM disk if there is one. */
  parallel?: boolean;
  /** The folders of other suites that it runs too. */
  also?: string[];
}

const database = async (): Promise<TestTools> => ({ postgres: installPostgres() });

const SUITES: Record<string, Suite> = {
  unit: { timeoutMs: 120_000, tools: database, parallel: true },
  faults: { timeoutMs: 120_000, tools: database, parallel: true },
  smoke: { timeoutMs: 180_000, tools: async () => browserEditor() },
  'agent-faults': { timeoutMs: 1_200_000, tools: database, parallel: true },
  windows: {
    timeoutMs: 120_000,
    tools: async () => (process.platform === 'win32' ? {} : { underWine: true }),
    parallel: true,
    also: ['unit/conformance', 'unit/cli', 'unit/mcp'],
  },
  install: { timeoutMs: 120_000, tools: async () => ({ installs: installPackage() }) },
  host: {
    timeoutMs: 600_000,
    async tools() {
      const desktop = await downloadDesktop();
      return desktop ? { desktop } : browserEditor();
    },
  },
  ui: { timeoutMs: 180_000, tools: async () => browserEditor() },
  agents: {
    timeoutMs: 300_000,
    tools: async () => ({
      ...browserEditor(),
      agents: installAgents(),
      powershell: installPowerShell(),
    }),
  },
};

async function runSuite(name: string, options: string[]): Promise<boolean> {
  const suite = SUITES[name];
  const tools = await suite.tools();
  const home = makeThrowawayHome(
    suite.parallel && fs.existsSync('/dev/shm') ? '/dev/shm' : undefined,
  );
  const files = options.some((option) => option.endsWith('.test.ts'))
    ? []
    : [name, ...(suite.also ?? [])].map((folder) => `test/${folder}/**/*.test.ts`);
  const ignored = tools.postgres ? [] : ['--ignore', 'test/**/*server.test.ts'];
  const common = ['--require', './test/support/hooks.ts', '--timeout', `${suite.timeoutMs}`];
  const run = {
    args: [...common, ...ignored, ...options, ...files],
    env: {
      ...throwawayVariables(home),
      // For the tests alone, which may leave nothing out in CI.
      CI: process.env.CI ?? '',
      NODE_NO_WARNINGS: '1',
      // The suites start the same few programs thousands of times.
      NODE_COMPILE_CACHE: tools.underWine ? 'C:\\compiled' : path.join(home, 'compiled'),
      TEST_TOOLS: JSON.stringify(tools),
    },
    // One more than the cores, since many tests wait for a lock or a time-out.
    jobs: suite.parallel ? os.availableParallelism() + 1 : 1,
  };
  try {
    return tools.underWine ? await runMochaUnderWine(run, home) : runMocha(run);
  } finally {
    await eventually(() => fs.rmSync(home, { recursive: true, force: true }));
  }
}

async function main(args: string[]): Promise<void> {
  const suites = args.filter((arg) => arg in SUITES);
  if (suites.length === 0) throw new Error(`Name a suite: ${Object.keys(SUITES).join(', ')}`);
  const options = args.filter((arg) => !(arg in SUITES));
  for (const name of suites) {
    if (await runSuite(name, options)) continue;
    // Stop here, so that the failures are at the end of the log.
    console.error(`The ${name} suite failed.`);
    process.exitCode = 1;
    return;
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
