import { spawnSync, type StdioOptions } from 'node:child_process';
import { PROJECT } from './shell';

const MOCHA = ['--import', 'tsx', 'node_modules/mocha/bin/mocha.js'];
const STRICT = ['--forbid-only', '--forbid-pending', '--exit'];

export interface MochaRun {
  args: string[];
  env: Record<string, string>;
  /** How many files run at once. */
  jobs?: number;
  stdio?: StdioOptions;
}

/** Whether there was a test to run, and every one passed. */
export function runMocha({ args, env, jobs = 1, stdio = 'inherit' }: MochaRun): boolean {
  const passes = (options: string[], output = stdio): boolean =>
    spawnSync(process.execPath, [...MOCHA, ...STRICT, ...options, ...args], {
      cwd: PROJECT,
      stdio: output,
      env,
    }).status === 0;

  // In parallel, --fail-zero silently fails each file that --grep leaves empty, so a dry run counts.
  // With no test, or a file that does not load, the serial run fails at once and says why.
  return jobs > 1 && passes(['--dry-run', '--fail-zero'], 'ignore')
    ? passes(['--parallel', '--jobs', `${jobs}`])
    : passes(['--fail-zero']);
}
