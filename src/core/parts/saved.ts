import fs from 'node:fs';
import path from 'node:path';
import type { Part } from '../../model/part';
import type { FootprintEntry } from '../../model/result';
import type { StoredSession, TrashedSession } from '../../model/session';
import { exists } from '../../system/files';
import { parseObject, textAt } from '../../system/json';
import { isBelow, LONGEST_SAFE_NAME, safeName } from '../../system/paths';
import { measure } from '../../system/trees';
import type { Placed } from './kind';
import { kindOf } from './kinds';
import { parentsIn } from './rows/frame';
import { readSavedRows } from './rows/saved-rows';
import { loadRecords } from './saved-records';
import type { SessionParts } from './transfer';

// How parts lie in a payload, and how they are read there.

export function savedName(part: Part, index: number): string {
  const { payloadFolder } = kindOf(part.kind);
  const suffix = payloadFolder === 'records' ? '.saved' : '';
  // The end of a name says how the file is read.
  const name = safeName(path.basename(part.path).slice(-LONGEST_SAFE_NAME));
  return `${payloadFolder}/${index}-${name}${suffix}`;
}

/** The files of a payload that hold rows, and so count towards its size. */
export function savedRowFiles(items: readonly Placed[]): string[] {
  return items.filter(({ part }) => part.kind === 'rows').map(({ savedAt }) => savedAt);
}

type SavedContents = Omit<TrashedSession, keyof StoredSession | 'subagents'>;

/** What an agent may read of a payload. */
export function savedContents(items: readonly Placed[]): SavedContents {
  const parts = items.map(({ part }) => part);
  const pathsOf = (kind: Part['kind']): string[] =>
    parts.filter((part) => part.kind === kind).map((part) => part.path);
  const copies = items.filter(({ part }) => kindOf(part.kind).payloadFolder !== 'records');
  return {
    ownFiles: pathsOf('owned'),
    sharedFiles: pathsOf('blob'),
    databases: pathsOf('rows'),
    tablesOf: (database) =>
      parts.flatMap((part) =>
        part.kind === 'rows' && part.path === database ? part.tables.map(({ table }) => table) : [],
      ),
    serverRows: parts.find((part) => part.kind === 'postgres'),
    async *savedRows(database, table) {
      for (const { part, savedAt } of items) {
        if (part.path !== database || (part.kind !== 'rows' && part.kind !== 'postgres')) continue;
        for await (const { row } of readSavedRows(savedAt, table))
          yield part.kind === 'rows' ? row : (parseObject(textAt(row, 'json') ?? '') ?? {});
        if (part.kind === 'rows' && !part.tables.some((each) => each.table === table))
          for (const { row } of await parentsIn({ part, savedAt }, table)) yield row;
      }
    },
    async *savedRecords(file) {
      const own = items.filter(
        ({ part }) => part.path === file && (part.kind === 'lines' || part.kind === 'entries'),
      );
      for (const { records } of await loadRecords(own.map(({ savedAt }) => savedAt)))
        yield* records.map(({ text }) => parseObject(text) ?? {});
    },
    locate(original) {
      const item = copies.find(
        ({ part }) => part.path === original || isBelow(part.path, original),
      );
      // A delete that a purge follows makes no copies of the files that stay in the store.
      if (item?.part.kind === 'blob' && !fs.existsSync(item.savedAt)) return original;
      return item && path.join(item.savedAt, path.relative(item.part.path, original));
    },
  };
}

/** Whether the conversation itself is neither in the payload nor back in the store. */
export async function lacksMainPart({ items: [main] }: SessionParts): Promise<boolean> {
  if (!main || (await exists(main.savedAt))) return false;
  if (main.part.kind === 'owned') return !(await exists(main.part.path));
  return main.part.kind === 'rows' && main.part.essential === true;
}

/** A part for people, with the size of what is at `savedAt`. */
export async function describePart({ part, savedAt }: Placed): Promise<FootprintEntry> {
  const { action, payloadFolder } = kindOf(part.kind);
  const size = payloadFolder === 'records' ? {} : await measure(savedAt);
  return { kind: part.kind, path: part.path, action, ...size };
}
