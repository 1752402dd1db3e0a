import { execFileSync } from 'node:child_process';
import type { TestHome } from './home';

const AUTHOR = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];

/** Runs git in a folder of a throw-away home, which names no author. */
export const gitIn =
  (home: TestHome, cwd: string) =>
  (...args: string[]) =>
    execFileSync('git', [...AUTHOR, ...args], {
      cwd,
      env: home.variables,
      encoding: 'utf8',
      stdio: 'pipe',
    });
