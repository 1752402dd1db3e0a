import { parentPort, workerData } from 'node:worker_threads';
import { scout, type ScoutOrders } from './system/scout';

void scout(workerData as ScoutOrders, (report) => parentPort?.postMessage(report));
