import path from 'node:path';
import { thisMachine } from './machine';
import { runWithCodeCache } from './system/code-cache';

/** These run so little of the code that a cache made by them would save little. */
const ONLY_PRINTS = /^(?:-h|-V|(?:--)?help|--version)$/;

// This stays tiny, since it is compiled at every start.
runWithCodeCache(thisMachine(), path.join(__dirname, 'lib-cli.js'), {
  mayWrite: !process.argv.some((arg) => ONLY_PRINTS.test(arg)),
});
