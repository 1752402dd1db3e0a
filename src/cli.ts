// Only turns on Node's cache of compiled code, which cannot hold the file that does so.
import { statSync } from 'node:fs';
import nodeModule from 'node:module';
import path from 'node:path';
import { thisMachine } from './machine';
import { registryHome } from './system/environment';

/** Node would create a missing home for all to read, and run code from another user's, as under `sudo`. */
function isOwn(folder: string): boolean {
  try {
    const { uid } = statSync(folder);
    return uid === (process.getuid?.() ?? uid);
  } catch {
    return false;
  }
}

const home = registryHome(thisMachine());
// Node 20 has no such cache.
if (isOwn(home)) nodeModule.enableCompileCache?.(path.join(home, 'code-cache'));
nodeModule.createRequire(__filename)('./lib-cli.js');
