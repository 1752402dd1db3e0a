import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { groupBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import {
  draftOf,
  isMetadata,
  makeFolder,
  namesIn,
  removeFile,
  sha256,
  writeDurably,
} from '../../system/files';
import { parseJson } from '../../system/json';
import { lookAtPath, readIfThere } from '../../system/presence';
import { FORMAT, refuseNewerFormat } from '../trash/format';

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

  constructor(home: string) {
    this.folder = path.join(home, 'marks');
  }

  async read(): Promise<Marks> {
    const marks: Mark[] = [];
    const unreadable = new Map<string, string>();
    const folder = await lookAtPath(this.folder);
    if (folder.is === 'unknown') throw new Error(`The pins cannot be read: ${folder.reason}`);
    for (const name of await namesIn(this.folder)) {
      const file = path.join(this.folder, name);
      try {
        const mark = name.endsWith('.json') && !isMetadata(name) && readMark(file);
        if (mark) marks.push(mark);
      } catch (error) {
        unreadable.set(file, messageOf(error));
      }
    }
    const byId = groupBy(marks, ({ sessionId }) => sessionId);
    return {
      of: (session) =>
        unreadable.size > 0 && unreadable.has(this.fileOf(session))
          ? { pinned: true }
          : byId.get(session.sessionId)?.find(({ agent }) => agent === session.agent),
      pinnedAgents: new Set(marks.filter(({ pinned }) => pinned).map(({ agent }) => agent)),
      warnings: [...unreadable.values()],
    };
  }

  /** Only for the holder of the lock. */
  async change({ agent, sessionId }: Marked, change: Partial<Mark>): Promise<void> {
    const file = this.fileOf({ agent, sessionId });
    const mark: Mark = { ...readMark(file), ...change, format: FORMAT, agent, sessionId };
    if (!mark.pinned && !mark.label && !mark.restoredAt) return this.remove(mark);
    await makeFolder(this.folder);
    await writeDurably(file, JSON.stringify(mark, null, 2));
  }

  async remove(session: Marked): Promise<void> {
    const file = this.fileOf(session);
    for (const each of [draftOf(file), file]) if (fs.existsSync(each)) await removeFile(each);
  }

  private fileOf({ agent, sessionId }: Marked): string {
    return path.join(this.folder, `${sha256(`${agent}\n${sessionId}`).slice(0, 32)}.json`);
  }
}

function readMark(file: string): Mark | undefined {
  const text = readIfThere(file);
  if (text === undefined) return undefined;
  const stored = parseJson(text);
  refuseNewerFormat(file, stored);
  const { data } = z.safeParse(markSchema, stored);
  if (!data) throw new Error(`${file}, which held a pin or a name, is damaged. Remove it.`);
  return data;
}
