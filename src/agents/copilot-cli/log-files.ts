import path from 'node:path';
import { filesIn } from '../../system/files';
import type { Store } from '../kit/description';

const LOG_NAME = /^process-(\d+)-(\d+)\.log$/;

export interface LogFile {
  file: string;
  /** The pid of the process that writes it, while that may still run. */
  writer?: number;
}

export async function logFilesOf({ folder, processes }: Store): Promise<LogFile[]> {
  const logs: LogFile[] = [];
  for (const file of await filesIn(path.join(folder, 'logs'))) {
    if (!file.endsWith('.log')) continue;
    const [, openedAt, pid] = LOG_NAME.exec(path.basename(file)) ?? [];
    const writer = await processes.find(Number(pid), Number(openedAt));
    logs.push({ file, writer: writer.is === 'no' ? undefined : Number(pid) });
  }
  return logs;
}
