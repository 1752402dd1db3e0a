import path from 'node:path';
import * as z from 'zod/mini';
import { messageOf } from '../../system/errors';
import { isMetadata, makeFolder, namesIn, sha256, writeDurably } from '../../system/files';
import { parseJson } from '../../system/json';
import { readIfThere } from '../../system/presence';
import { refuseNewerFormat } from '../trash/format';

export interface Named {
  agent?: string;
  sessionId: string;
}

/** A folder of our own records about sessions, one JSON file for each. */
export class SessionFiles<T extends Named> {
  constructor(
    private readonly folder: string,
    private readonly schema: z.ZodMiniType<T>,
    /** What a file holds, in the words of the message about a damaged one. */
    private readonly holding: string,
  ) {}

  /** `unreadable` has the reason for each such file. */
  async readAll(): Promise<{ records: T[]; unreadable: Map<string, string> }> {
    const records: T[] = [];
    const unreadable = new Map<string, string>();
    for (const name of await namesIn(this.folder)) {
      const file = path.join(this.folder, name);
      try {
        const record = name.endsWith('.json') && !isMetadata(name) && this.read(file);
        if (record) records.push(record);
      } catch (error) {
        unreadable.set(file, messageOf(error));
      }
    }
    return { records, unreadable };
  }

  read(file: string): T | undefined {
    const text = readIfThere(file);
    if (text === undefined) return undefined;
    const stored = parseJson(text);
    refuseNewerFormat(file, stored);
    const { data } = z.safeParse(this.schema, stored);
    if (!data) throw new Error(`${file}, which held ${this.holding}, is damaged. Remove it.`);
    return data;
  }

  async write(record: T): Promise<void> {
    await makeFolder(this.folder);
    await writeDurably(this.fileOf(record), JSON.stringify(record, null, 2));
  }

  fileOf({ agent = '', sessionId }: Named): string {
    return path.join(this.folder, `${sha256(`${agent}\n${sessionId}`).slice(0, 32)}.json`);
  }
}
