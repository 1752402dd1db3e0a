import { parentPort, workerData } from 'node:worker_threads';
import { AGENTS } from './agents';
import { serveRegistry } from './ipc/worker/server';
import { environmentOf } from './machine';
import type { Machine } from './system/environment';

if (parentPort)
  serveRegistry(parentPort, {
    env: environmentOf(workerData as Machine),
    agents: AGENTS,
    scoutScript: `${__dirname}/lib-scout.js`,
  });
