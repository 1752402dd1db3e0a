// usage: tsx scripts/test.ts SUITE... [--sample] [mocha options]
// Installs what the suites need, then runs each with a throw-away home and no inherited variables.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { TestTools } from '../test/support/tools';
import { eventually } from '../test/support/wait';
import { installAgents } from './tools/agents';
import { canRunApart, runApart, type ApartRun } from './tools/apart';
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
  /** The files of other suites that it runs too. */
  also?: string[];
  /** With `--sample`, it takes one in so many of its steps or faults. */
  stride?: number;
  /** With `--sample`, it also takes only that share of its tests, outside the files that fit this. */
  wholeFiles?: RegExp;
  /** It runs at the same time as others of these. One that `waits` leaves much of the processor idle. */
  overlaps?: 'waits' | 'computes';
  /** Side by side, it starts once that suite has ended, so that at most three run at a time. */
  follows?: string;
}

const database = async (): Promise<TestTools> => ({ postgres: installPostgres() });

const SUITES: Record<string, Suite> = {
  unit: { timeoutMs: 120_000, tools: async () => ({}), parallel: true },
  smoke: { timeoutMs: 180_000, tools: async () => browserEditor() },
  stores: { timeoutMs: 120_000, tools: database, parallel: true, stride: 6 },
  surfaces: { timeoutMs: 120_000, tools: async () => ({}), parallel: true },
  faults: { timeoutMs: 1_800_000, tools: database, parallel: true, overlaps: 'computes' },
  'agent-faults': {
    timeoutMs: 1_800_000,
    tools: database,
    parallel: true,
    stride: 6,
    overlaps: 'computes',
    follows: 'faults',
  },
  windows: {
    timeoutMs: 120_000,
    tools: async () => (process.platform === 'win32' ? {} : { underWine: true }),
    parallel: true,
    also: ['unit/promises', 'stores/conformance/*', 'surfaces/{cli,mcp}/*'],
    stride: 6,
    wholeFiles: /test.(?:windows|unit)./,
  },
  install: { timeoutMs: 120_000, tools: async () => ({ installs: installPackage() }) },
  host: {
    timeoutMs: 600_000,
    async tools() {
      const desktop = await downloadDesktop();
      return desktop ? { desktop } : browserEditor();
    },
  },
  ui: { timeoutMs: 180_000, tools: async () => browserEditor(), overlaps: 'waits' },
  agents: {
    timeoutMs: 300_000,
    tools: async () => ({
      ...browserEditor(),
      agents: installAgents(),
      powershell: installPowerShell(),
    }),
    overlaps: 'waits',
  },
  'extension-agents': {
    timeoutMs: 600_000,
    tools: async () => ({ agents: installAgents() }),
    overlaps: 'waits',
    follows: 'ui',
  },
};

const SAMPLE = '--sample';

async function runSuite(name: string, args: string[]): Promise<boolean> {
  const suite = SUITES[name];
  const options = args.filter((arg) => arg !== SAMPLE);
  const sample = args.includes(SAMPLE) ? suite : undefined;
  const tools = await suite.tools();
  const home = makeThrowawayHome(
    suite.parallel && fs.existsSync('/dev/shm') ? '/dev/shm' : undefined,
  );
  const files = options.some((option) => option.endsWith('.test.ts'))
    ? []
    : [`${name}/**/*`, ...(suite.also ?? [])].map((pattern) => `test/${pattern}.test.ts`);
  const ignored = tools.postgres ? [] : ['--ignore', 'test/**/*server.test.ts'];
  const common = ['--require', './test/support/hooks.ts', '--timeout', `${suite.timeoutMs}`];
  const run = {
    args: [...common, ...ignored, ...options, ...files],
    env: {
      ...throwawayVariables(home),
      // For the tests alone, which may leave nothing out in CI.
      CI: process.env.CI ?? '',
      TEST_STRIDE: String(sample?.stride ?? 1),
      TEST_WHOLE_FILES: sample?.wholeFiles?.source ?? '',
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

/** Returns the names of those that failed, whose output comes last. */
async function runTogether(names: string[], options: string[]): Promise<string[]> {
  console.log(`Running ${names.join(', ')} side by side. Each prints when it has ended.`);
  const runs = new Map<string | undefined, Promise<ApartRun & { name: string }>>();
  for (const name of names) {
    // Installed here, one after the other, since suites share tools.
    await SUITES[name].tools();
    const command = ['--import', 'tsx', __filename, name, ...options];
    const yields = SUITES[name].overlaps === 'computes';
    const turn = Promise.resolve(runs.get(SUITES[name].follows));
    runs.set(
      name,
      turn.then(async () => {
        const run = await runApart(command, { yields });
        if (run.passed) console.log(run.output);
        return { ...run, name };
      }),
    );
  }
  const failed = (await Promise.all(runs.values())).filter(({ passed }) => !passed);
  for (const { output } of failed) console.log(output);
  return failed.map(({ name }) => name);
}

async function main(args: string[]): Promise<void> {
  const suites = args.filter((arg) => arg in SUITES);
  if (suites.length === 0) throw new Error(`Name a suite: ${Object.keys(SUITES).join(', ')}`);
  const options = args.filter((arg) => !(arg in SUITES));
  const overlapping = suites.filter((name) => SUITES[name].overlaps);
  const together = overlapping.length > 1 && canRunApart() ? overlapping : [];
  // Stop at a failure, so that it is at the end of the log.
  for (const name of suites.filter((each) => !together.includes(each)))
    if (!(await runSuite(name, options))) return fail([name]);
  if (together.length > 0) fail(await runTogether(together, options));
}

function fail(suites: string[]): void {
  for (const name of suites) {
    console.error(`The ${name} suite failed.`);
    process.exitCode = 1;
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
