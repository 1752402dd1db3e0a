import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { groupBy } from '../../system/collections';
import { draftOf, removeFile } from '../../system/files';
import { lookAtPath } from '../../system/presence';
import { FORMAT } from '../trash/format';
import { SessionFiles } from './session-files';

const markSchema = z.object({
  format: z.literal(FORMAT),
  agent: z.string(),
  sessionId: z.string(),
  pinned: z.optional(z.boolean()),
  /** Our own name for it, where its agent has no safe way to rename. */
  label: z.optional(z.string()),
  /** Retention counts from here, or it would take back what the person has just restored. */
  restoredAt: z.optional(z.string()),
});

export type Mark = z.infer<typeof markSchema>;
type Marked = Pick<Mark, 'agent' | 'sessionId'>;

export interface Marks {
  /** One that cannot be read counts as a pin, since it may be one. */
  of(session: Marked): Partial<Mark> | undefined;
  pinnedAgents: Set<string>;
  warnings: string[];
}

/** What the person has said about sessions. One file each, so that a purge only has to unlink it. */
export class MarkStore {
  readonly folder: string;
  private readonly files: SessionFiles<Mark>;

  constructor(home: string) {
    this.folder = path.join(home, 'marks');
    this.files = new SessionFiles(this.folder, markSchema, 'a pin or a name');
  }

  async read(): Promise<Marks> {
    const folder = await lookAtPath(this.folder);
    if (folder.is === 'unknown') throw new Error(`The pins cannot be read: ${folder.reason}`);
    const { records: marks, unreadable } = await this.files.readAll();
    const byId = groupBy(marks, ({ sessionId }) => sessionId);
    return {
      of: (session) =>
        unreadable.size > 0 && unreadable.has(this.files.fileOf(session))
          ? { pinned: true }
          : byId.get(session.sessionId)?.find(({ agent }) => agent === session.agent),
      pinnedAgents: new Set(marks.filter(({ pinned }) => pinned).map(({ agent }) => agent)),
      warnings: [...unreadable.values()],
    };
  }

  fileOf(session: Marked): string {
    return this.files.fileOf(session);
  }

  /** Only for the holder of the lock. */
  async change({ agent, sessionId }: Marked, change: Partial<Mark>): Promise<void> {
    const file = this.files.fileOf({ agent, sessionId });
    const mark: Mark = { ...this.files.read(file), ...change, format: FORMAT, agent, sessionId };
    if (!mark.pinned && !mark.label && !mark.restoredAt) return this.remove(mark);
    await this.files.write(mark);
  }

  async remove(session: Marked): Promise<void> {
    const file = this.files.fileOf(session);
    for (const each of [draftOf(file), file]) if (fs.existsSync(each)) await removeFile(each);
  }
}
