import os from 'node:os';
import type { Machine } from './system/environment';

/** The only place that looks at the real machine. Only the entry points call it. */
export function thisMachine(): Machine {
  return {
    home: os.homedir(),
    tmpdir: os.tmpdir(),
    variables: { ...process.env },
    platform: process.platform,
    hostname: os.hostname(),
    uid: process.getuid?.(),
  };
}
