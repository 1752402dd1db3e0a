import path from 'node:path';
import type { Machine } from '../../system/environment';
import { filesIn } from '../../system/files';
import { processTable } from '../../system/processes';
import { findWriter } from './processes';

const LOG_NAME = /^process-(\d+)-(\d+)\.log$/;

export interface LogFile {
  file: string;
  /** The pid of the process that writes it, while that may still run. */
  writer?: number;
}

export async function logFilesOf(machine: Machine, store: string): Promise<LogFile[]> {
  const table = processTable(machine);
  const logs: LogFile[] = [];
  for (const file of await filesIn(path.join(store, 'logs'))) {
    if (!file.endsWith('.log')) continue;
    const [, openedAt, pid] = LOG_NAME.exec(path.basename(file)) ?? [];
    const running = await findWriter(table, Number(pid), Number(openedAt)).catch(() => true);
    logs.push({ file, writer: running ? Number(pid) : undefined });
  }
  return logs;
}
