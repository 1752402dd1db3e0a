import { parentPort, workerData } from 'node:worker_threads';
import { AGENTS } from './agents';
import { withSystemClock, type Machine } from './system/environment';
import { serveRegistry } from './worker/server';

if (parentPort)
  serveRegistry(parentPort, {
    env: withSystemClock(workerData as Machine),
    agents: AGENTS,
    scoutScript: `${__dirname}/lib-scout.js`,
  });
