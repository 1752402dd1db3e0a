import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf } from '../../system/errors';
import { namesIn, removeFile } from '../../system/files';
import { FORMAT } from '../trash/format';
import { isPinned, type LiveEntry } from './entry';
import { SessionFiles, type Named } from './session-files';

const scheduledSchema = z.object({
  format: z.literal(FORMAT),
  agent: z.string(),
  sessionId: z.string(),
  /** An agent may move a session, so this counts only where the id has or had a twin. */
  location: z.string(),
  hadTwin: z.boolean(),
  /** The person agreed although it was. A pin that came later keeps it. */
  wasPinned: z.boolean(),
  scheduledAt: z.string(),
  store: z.string(),
  /** Only there can it be seen to have closed. */
  host: z.string(),
  /** The process that it asked through, if nothing else showed that it was in use. */
  askedThrough: z.optional(z.object({ pid: z.number(), start: z.string(), namespace: z.string() })),
  /** Why the last attempt failed. */
  problem: z.optional(z.string()),
  retryAt: z.optional(z.string()),
});

export type Scheduled = z.infer<typeof scheduledSchema>;

/** The sessions that go to the trash once they have closed. One file each, without any of its text. */
export class ScheduleStore {
  readonly folder: string;
  private readonly files: SessionFiles<Scheduled>;

  constructor(home: string) {
    this.folder = path.join(home, 'scheduled');
    this.files = new SessionFiles(this.folder, scheduledSchema, 'a scheduled delete');
  }

  /** What cannot be read is a warning, and deletes nothing. */
  async read(): Promise<{ scheduled: Scheduled[]; warnings: string[] }> {
    try {
      const { records, unreadable } = await this.files.readAll();
      return { scheduled: records, warnings: [...unreadable.values()] };
    } catch (error) {
      return { scheduled: [], warnings: [messageOf(error)] };
    }
  }

  /** Only for the holder of the lock. */
  async write(record: Omit<Scheduled, 'format'>): Promise<void> {
    await this.files.write({ ...record, format: FORMAT });
  }

  /** Only for the holder of the lock. Returns those of the sessions that were scheduled. */
  async cancel<S extends Named>(sessions: readonly S[]): Promise<S[]> {
    const names = new Set(await namesIn(this.folder));
    if (names.size === 0) return [];
    const found = sessions.filter((each) => names.has(path.basename(this.files.fileOf(each))));
    for (const each of found) await removeFile(this.files.fileOf(each));
    return found;
  }
}

/** The live copy that a record means, unless that has been pinned since. */
export function copyMeant(record: Scheduled, live: readonly LiveEntry[]): LiveEntry | undefined {
  const copies = copiesOf(record, live);
  const copy =
    copies.length === 1 && !record.hadTwin
      ? copies[0]
      : copies.find(({ session }) => session.location === record.location);
  return copy && (record.wasPinned || !isPinned(copy)) ? copy : undefined;
}

export function copiesOf(
  record: Pick<Scheduled, 'agent' | 'sessionId' | 'store'>,
  live: readonly LiveEntry[],
): LiveEntry[] {
  return live.filter(
    ({ session: { sessionId, location }, agent }) =>
      sessionId === record.sessionId &&
      agent.id === record.agent &&
      agent.stores.setting(location).store === record.store,
  );
}
