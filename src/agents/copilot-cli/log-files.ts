import path from 'node:path';
import type { Store } from '../kit/description';
import { entriesSeenIn, isThere } from '../kit/side-places';
import { inEachTwin, logsOf } from './places';

const LOG_NAME = /^process-(\d+)-(\d+)\.log$/;

export interface LogFile {
  file: string;
  /** The pid of the process that writes it, while that may still run. */
  writer?: number;
}

/** Throws if one cannot be seen. */
export async function logFilesOf(store: Store): Promise<LogFile[]> {
  const logs: LogFile[] = [];
  for (const folder of inEachTwin(store, logsOf)) {
    for (const entry of await entriesSeenIn(folder)) {
      const file = path.join(folder, entry.name);
      if (!file.endsWith('.log') || !(entry.isFile() || (await isThere(file)))) continue;
      const [, openedAt, pid] = LOG_NAME.exec(entry.name) ?? [];
      const writer = await store.processes.find(Number(pid), Number(openedAt));
      logs.push({ file, writer: writer.is === 'no' ? undefined : Number(pid) });
    }
  }
  return logs;
}
