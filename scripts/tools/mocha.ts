import { spawnSync, type StdioOptions } from 'node:child_process';
import { canRunApart } from './apart';
import { PROJECT } from './shell';
import { installWine, WinePrefix } from './wine';

/** With Node's small default, collecting garbage takes a tenth of a suite's time. */
const ROOMY_HEAP = '--max-semi-space-size=64';
const MOCHA = [ROOMY_HEAP, 'node_modules/mocha/bin/mocha.js', '--forbid-only', '--exit'];
/** Linux has all that a test may need. Elsewhere a test may be left out, with its reason. */
const NONE_LEFT_OUT = process.platform === 'linux' ? ['--forbid-pending'] : [];

export interface MochaRun {
  args: string[];
  env: Record<string, string>;
  /** How many files run at once, where they can be kept from seeing each other's processes. */
  jobs?: number;
  stdio?: StdioOptions;
}

/** Whether there was a test to run, and every one passed. */
export function runMocha({ args, env, jobs = 1, stdio = 'inherit' }: MochaRun): boolean {
  const passes = (options: string[], output = stdio): boolean =>
    spawnSync(
      process.execPath,
      ['--import', 'tsx', ...MOCHA, ...NONE_LEFT_OUT, ...options, ...args],
      {
        cwd: PROJECT,
        stdio: output,
        env,
      },
    ).status === 0;

  // In parallel, --fail-zero silently fails each file that --grep leaves empty, so a dry run counts.
  // With no test, or a file that does not load, the serial run fails at once and says why.
  return jobs > 1 && canRunApart() && passes(['--dry-run', '--fail-zero'], 'ignore')
    ? passes(['--parallel', '--jobs', `${jobs}`, '--require', './scripts/tools/workers-apart.ts'])
    : passes(['--fail-zero']);
}

/** As `runMocha`, on Windows' Node in a Windows that is made in that throw-away home. */
export async function runMochaUnderWine(
  { args, env, jobs }: MochaRun,
  home: string,
): Promise<boolean> {
  const programs = process.platform === 'linux' ? installWine() : undefined;
  if (!programs) {
    const lack = 'This suite needs Linux, Wine, and micromamba or a node.exe in WINDOWS_NODE';
    if (process.env.CI) throw new Error(lack);
    console.log(`${lack}: it is left out.`);
    return true;
  }
  const windows = new WinePrefix(programs, home, env);
  const compiled = args.map((arg) => arg.replace(/\.ts$/, '.js'));
  const isFiltered = args.some((arg) => /^(?:-[fg]|--f?grep)$/.test(arg));
  const mode = isFiltered ? ['--fail-zero'] : ['--parallel', '--jobs', `${jobs}`];
  try {
    windows.create();
    return await windows.node(['--enable-source-maps', ...MOCHA, ...mode, ...compiled]);
  } finally {
    windows.shutDown();
  }
}
