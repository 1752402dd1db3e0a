import { dirname } from 'node:path';
import * as z from 'zod/mini';
import type { PartOf } from '../../model/part';
import { groupBy } from '../../system/collections';
import { unlessMissing } from '../../system/errors';
import { exists, makeFolder, PRIVATE_FILE, versionOf, writeDurably } from '../../system/files';
import { fs } from '../../system/fs';
import { parseJson, valueAt } from '../../system/json';
import { JsonDocument, type Member } from '../../system/json-document';
import { editDocument, readDocument } from './documents';
import { createFromFrame, frameOf } from './frames';
import type { PartKind, Placed, Refusals } from './kind';
import { tidyPidLock } from './pid-lock';
import { clearPointers, fillIfEmpty, type Pointer } from './pointers';
import { ReturningRecords } from './saved-records';

type RecordPart = PartOf<'record'>;

const savedSchema = z.object({
  index: z.number(),
  keptBefore: z.number(),
  key: z.string(),
  text: z.string(),
  pointers: z.array(z.array(z.string())),
});

type Saved = z.infer<typeof savedSchema>;

/**
 * The record, its pointers and its renewal change in one write: an agent may reject a file with a
 * dangling pointer, and evict a record that it sees with an old time.
 */
export const record: PartKind<RecordPart> = {
  action: 'its record moves to the trash, and pointers to it are cleared',
  payloadFolder: 'records',
  opensPath: true,

  async take(path, items, scope) {
    const refusals: Refusals = new Map();
    if (!(await exists(path))) throw new Error(`${path} is missing`);
    await editDocument({ ...items[0]?.part, path }, scope, async (document) => {
      for (const group of byLayout(items)) {
        const present = recordsIn(document, (group[0] as Placed<RecordPart>).part);
        for (const item of group) {
          const objection = objectionTo(item.part, present.get(item.part.key));
          if (objection) refusals.set(item, new Error(objection));
        }
        const leaving = group.filter((item) => !refusals.has(item));
        const taken = remove(
          document,
          leaving.map(({ part }) => part),
        );
        // The copies must be durable before the file is replaced.
        for (const { part, savedAt } of leaving) {
          await makeFolder(dirname(savedAt));
          await writeDurably(savedAt, JSON.stringify(taken.get(part.key), null, 2));
        }
      }
    });
    return refusals;
  },

  async copy(path, items) {
    for (const group of byLayout(items)) {
      const document = await readDocument({ path });
      if (!document) return;
      const layout = (group[0] as Placed<RecordPart>).part;
      const present = recordsIn(document, layout);
      const all = remove(
        document,
        [...present.keys()].map((key = '') => ({ ...layout, key })),
      );
      for (const { part, savedAt } of group) {
        const own = all.get(part.key);
        if (!own || !isSame(part, own.text)) continue;
        const saved = JSON.stringify({ ...own, keptBefore: own.index }, null, 2);
        await fs.writeFile(savedAt, saved, { mode: PRIVATE_FILE });
        await fs.writeFile(frameOf(savedAt), document.text, { mode: PRIVATE_FILE });
      }
    }
  },

  async putBack(path, items, scope) {
    const refusals: Refusals = new Map();
    const saved = new Map<Placed, Saved>();
    for (const item of items) {
      await load(item.savedAt).then(
        (found) => found && saved.set(item, found),
        (error: unknown) => refusals.set(item, error),
      );
    }
    if (saved.size === 0)
      return tidyPidLock(path, items[0]?.part.lock, scope.env).then(() => refusals);
    for (const frame of items.map(({ savedAt }) => frameOf(savedAt)))
      if (!(await exists(path)) && (await exists(frame)))
        await createFromFrame(path, (draft) => fs.copyFile(frame, draft));
    if (!(await exists(path))) throw new Error(`${path} is missing`);
    await editDocument({ ...items[0]?.part, path }, scope, async (document) => {
      for (const group of byLayout(items.filter((item) => saved.has(item)))) {
        const layout = (group[0] as Placed<RecordPart>).part;
        const present = recordsIn(document, layout);
        const returning = group.flatMap((item) => {
          const { part, restoring } = item;
          const own = saved.get(item) as Saved;
          const occupant = present.get(part.key);
          if (occupant === undefined) {
            present.set(part.key, own.text);
            return restoring ? { ...own, text: renewed(own.text, part, scope.env.now()) } : own;
          }
          if (!isSame(part, occupant))
            refusals.set(item, new Error(`another record has its id in ${path}`));
          return [];
        });
        if (returning.length > 0) insert(document, layout, returning);
      }
    });
    return refusals;
  },

  async conflict({ part, savedAt }) {
    if (!(await load(savedAt))) throw new Error(`its saved record ${savedAt} is missing`);
    const keys = await unlessMissing(keysIn(part));
    if (keys === undefined && (await exists(frameOf(savedAt)))) return undefined;
    if (keys === undefined)
      throw new Error(`${part.path} is missing. Start its agent once, which creates it`);
    return keys.has(part.key) ? `${part.path} (the record ${part.key})` : undefined;
  },

  async renew(part, scope) {
    await editDocument(part, scope, async (document) => {
      const text = recordsIn(document, part).get(part.key);
      if (text === undefined || objectionTo(part, text)) return;
      const fresh = { key: part.key, text: renewed(text, part, scope.env.now()) };
      const members = document.membersAt(part.at) ?? [];
      document.setMembersAt(
        part.at,
        members.map((member) => (member.key === part.key ? fresh : member)),
      );
    });
  },

  async scrub(path, parts, scope) {
    if (!(await exists(dirname(path)))) return;
    await editDocument({ ...parts[0], path }, scope, async (document) => {
      for (const group of byLayout(parts.map((part) => ({ part })))) {
        const own = group.map(({ part }) => part);
        const present = recordsIn(document, own[0] as RecordPart);
        remove(
          document,
          own.filter((part) => isSame(part, present.get(part.key))),
        );
      }
    });
  },
};

function byLayout<T extends { part: RecordPart }>(items: readonly T[]): T[][] {
  return [...groupBy(items, ({ part }) => JSON.stringify([part.at, part.pointers])).values()];
}

/** Each record's text, by its key. */
function recordsIn(
  document: JsonDocument,
  { at, path }: RecordPart,
): Map<string | undefined, string> {
  const members = document.membersAt(at);
  if (!members) throw new Error(`${path} is damaged`);
  return new Map(members.map(({ key, text }) => [key, text]));
}

let lastRead: { version: string; keys: Set<string | undefined> } | undefined;

/**
 * A batch asks once for each session, and reading the file each time would be quadratic. `putBack`
 * looks again, under the agent's lock.
 */
async function keysIn(part: RecordPart): Promise<ReadonlySet<string | undefined>> {
  const version = JSON.stringify([part.path, part.at, versionOf(await fs.stat(part.path))]);
  if (lastRead?.version !== version) {
    const document = new JsonDocument(await fs.readFile(part.path));
    lastRead = { version, keys: new Set(recordsIn(document, part).keys()) };
  }
  return lastRead.keys;
}

function isSame({ identity }: RecordPart, text: string | undefined): boolean {
  if (text === undefined) return false;
  const value = parseJson(text);
  return Object.entries(identity).every(([field, wanted]) => valueAt(value, field) === wanted);
}

function objectionTo(part: RecordPart, text: string | undefined): string | undefined {
  if (!isSame(part, text)) return `its record in ${part.path} has just been removed or replaced`;
  const value = parseJson(text ?? '');
  const held = part.heldBy.find((field) => valueAt(value, ...field.split('.')));
  return held && `its agent has just begun to work on it (${held})`;
}

function remove(document: JsonDocument, parts: readonly RecordPart[]): Map<string, Saved> {
  const taken = new Map<string, Saved>();
  const [layout] = parts;
  if (!layout) return taken;
  const keys = new Set(parts.map(({ key }) => key));
  const pointers = groupBy<Pointer, string>(
    layout.pointers.flatMap((each) => clearPointers(document, each, keys)),
    ({ target }) => target,
  );
  const kept: Member[] = [];
  document.membersAt(layout.at)?.forEach(({ key = '', text }, index) => {
    if (!keys.has(key)) return void kept.push({ key, text });
    const places = (pointers.get(key) ?? []).map(({ place }) => place);
    taken.set(key, { index, keptBefore: kept.length, key, text, pointers: places });
  });
  document.setMembersAt(layout.at, kept);
  return taken;
}

function insert(document: JsonDocument, { at }: RecordPart, saved: readonly Saved[]): void {
  const returning = new ReturningRecords(saved, true);
  const merged = (document.membersAt(at) ?? []).flatMap((member, index) => [
    ...returning.before(index, () => undefined),
    member,
  ]);
  document.setMembersAt(at, [...merged, ...returning.rest()]);
  for (const { key, pointers } of saved) {
    for (const place of pointers) fillIfEmpty(document, place, JSON.stringify(key));
  }
}

function renewed(original: string, { renew }: RecordPart, now: Date): string {
  const document = new JsonDocument(original);
  const fields = document.membersAt([]);
  if (!fields) return original;
  const text = JSON.stringify(now.toISOString());
  document.setMembersAt(
    [],
    fields.map((field) => (renew && field.key === renew ? { ...field, text } : field)),
  );
  return document.text;
}

async function load(savedAt: string): Promise<Saved | undefined> {
  const text = await unlessMissing(fs.readFile(savedAt, 'utf8'));
  if (text === undefined) return undefined;
  const { data } = z.safeParse(savedSchema, parseJson(text));
  // Its text goes into the agent's file as it is.
  if (!data || !new JsonDocument(data.text).readable)
    throw new Error(`the saved record in ${savedAt} is damaged`);
  return data;
}
