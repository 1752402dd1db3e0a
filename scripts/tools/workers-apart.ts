import { NODE_APART } from './apart';

/** Mocha calls this in its main process, which then starts each worker as `process.execPath`. */
export function mochaGlobalSetup(): void {
  process.execPath = NODE_APART;
}
