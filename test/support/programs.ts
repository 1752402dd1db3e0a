import fs from 'node:fs';
import { toolVariables } from '../../src/system/processes/posix';
import { write } from './files';
import type { TestHome } from './home';
import { needs } from './needs';

/** Puts a script on the home's PATH. Returns variables with which it goes before the system's own. */
export function standIn(home: TestHome, name: string, script: string) {
  needs('a POSIX shell');
  fs.chmodSync(write(home.path('bin', name), `#!/bin/sh\n${script}\n`), 0o755);
  return toolVariables(home.variables, []);
}
