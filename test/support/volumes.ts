import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import type { TestHome } from './home';

/** Mounting needs root on Linux. Elsewhere the tests that need it are not defined, except in CI. */
export const canMount =
  process.platform === 'linux' &&
  (spawnSync('unshare', ['--mount', 'mount', '-t', 'tmpfs', 'none', os.tmpdir()]).status === 0 ||
    (Boolean(process.env.CI) && process.getuid?.() === 0));

/** Mounts a small file system of the test's own. */
export function mountVolume(home: TestHome, folder: string, size = '16m') {
  fs.mkdirSync(folder, { recursive: true });
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${size}`, 'none', folder]);
  let at = folder;
  home.onDispose(() => execFileSync('umount', ['-l', at]));
  return {
    makeReadOnly: () => execFileSync('mount', ['-o', 'remount,ro', at]),
    /** As unplugging does, it leaves an empty folder behind. */
    moveTo(other: string) {
      fs.mkdirSync(other, { recursive: true });
      execFileSync('mount', ['--bind', at, other]);
      execFileSync('umount', [at]);
      at = other;
    },
    fill() {
      try {
        for (;;) fs.appendFileSync(`${at}/filler`, Buffer.alloc(4096, 1));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    },
  };
}
