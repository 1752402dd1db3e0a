import { tools } from './tools';

const { platform } = process;
export const isWindows = platform === 'win32';
export const isWine = tools.underWine === true;

/** What some systems lack, and whether this one has it. */
const ABILITIES = {
  'symbolic links': !isWine,
  'file modes': !isWindows,
  'sparse files': !isWindows || isWine,
  'POSIX locks': !isWindows,
  'POSIX paths': !isWindows,
  'an error for a name that is too long': !isWindows,
  'a POSIX shell': !isWindows,
  'signals that a process can catch': !isWindows,
  'the working folders of processes': !isWindows,
  'the flock program': platform === 'linux',
  '/proc': platform === 'linux',
  'the freedesktop trash': platform === 'linux',
  git: !isWine,
  tsx: !isWine,
};

let running: Mocha.Test | undefined;

export function noteRunningTest(this: Mocha.Context) {
  running = this.currentTest;
}

export const has = (ability: keyof typeof ABILITIES) => ABILITIES[ability];

/** Leaves the running test out on a system that lacks this. The report has its name and the reason. */
export function needs(ability: keyof typeof ABILITIES) {
  if (has(ability)) return;
  running!.title += ` (left out: needs ${ability})`;
  running!.skip();
}
