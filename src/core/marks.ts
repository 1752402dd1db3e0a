import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf, unlessMissingSync } from '../system/errors';
import { draftOf, makeFolder, namesIn, removeFile, sha256, writeDurably } from '../system/files';
import { parseJson } from '../system/json';
import { FORMAT, refuseNewerFormat } from './trash/format';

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
  /** By agent, then by session id. */
  byAgent: Map<string, Map<string, Mark>>;
  /** One for each that cannot be read. It may be a pin. */
  warnings: string[];
}

/** What the person has said about sessions. One file each, so that a purge only has to unlink it. */
export class MarkStore {
  readonly folder: string;

  constructor(home: string) {
    this.folder = path.join(home, 'marks');
  }

  async read(): Promise<Marks> {
    const marks: Marks = { byAgent: new Map(), warnings: [] };
    for (const name of await namesIn(this.folder)) {
      try {
        const mark = name.endsWith('.json') && readMark(path.join(this.folder, name));
        if (!mark) continue;
        const own = marks.byAgent.get(mark.agent) ?? new Map<string, Mark>();
        marks.byAgent.set(mark.agent, own.set(mark.sessionId, mark));
      } catch (error) {
        marks.warnings.push(messageOf(error));
      }
    }
    return marks;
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
  const text = unlessMissingSync(() => fs.readFileSync(file, 'utf8'));
  if (text === undefined) return undefined;
  const stored = parseJson(text);
  refuseNewerFormat(file, stored);
  const { data } = z.safeParse(markSchema, stored);
  if (!data) throw new Error(`${file}, which held a pin or a name, is damaged. Remove it.`);
  return data;
}
