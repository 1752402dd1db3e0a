import fs from 'node:fs';
import module from 'node:module';
import path from 'node:path';
import { registryHome, type Machine } from './system/environment';

/** Has Node, from 22 on, keep our compiled code, which saves a third of a command's start-up. */
export function enableCodeCache(machine: Machine): void {
  const home = registryHome(machine);
  // Node would create the home, and leave it open to other users.
  if (fs.existsSync(home)) module.enableCompileCache?.(path.join(home, 'code-cache'));
}
