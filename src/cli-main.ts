import fs from 'node:fs';
import path from 'node:path';
import tty from 'node:tty';
import { AGENTS } from './agents';
import { runProgram } from './cli/program';
import { withCarriedVariables } from './connect/variables';
import { Registry } from './core/registry';
import { environmentOf, thisMachine } from './machine';

const env = environmentOf(withCarriedVariables(thisMachine(), __dirname));
// Node sets each stream up on first use, and most commands need only one.
const terminal = {
  get input() {
    return process.stdin;
  },
  output: process.stdout,
  get errors() {
    return process.stderr;
  },
  openKeyboard: () =>
    new tty.ReadStream(fs.openSync(env.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty', 'r+')),
};

// A reader such as `head` may close the pipe early. A change under way must still finish.
process.stdout.on('error', () => undefined);

// Node announces `node:sqlite` as experimental on every use.
process.removeAllListeners('warning');

const script = path.join(__dirname, 'cli.js');
const registry = new Registry({ env, agents: AGENTS, scoutScript: `${__dirname}/lib-scout.js` });
void runProgram(process.argv.slice(2), { registry, env, terminal, script }).then((status) => {
  process.exitCode = status;
});
