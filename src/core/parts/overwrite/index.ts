import path from 'node:path';
import type { Part, PartOf } from '../../../model/part';
import { groupBy } from '../../../system/collections';
import { exists, isDraft, PRIVATE_FILE } from '../../../system/files';
import { fs } from '../../../system/fs';
import { parseJson } from '../../../system/json';
import { isNamedLikeDatabase } from '../../../system/outside-reader';
import { siftBlocks } from '../../../system/sift';
import { Database } from '../../../system/sqlite/database';
import { filesBelow } from '../../../system/trees';
import { isPacked } from '../../../system/zstd';
import { withAgentLock } from '../agent-lock';
import { compact } from '../compact';
import { editDocument, readDocument } from '../documents';
import type { PartScope } from '../kind';
import { kindOf } from '../kinds';
import { clausesFor } from '../rows/clauses';
import { ownerLookup } from '../selector';
import { overwriteInFile } from './in-file';
import { overwriteSavedRecords, overwriteSavedRows } from './in-payload';
import { overwriteInRows } from './in-rows';
import { changedText, Compressed, fileOf, type TextPlace, type TextVisitor } from './visitor';

// How the text in each kind of part is overwritten at the same length, in a store or in a payload.

const JSON_NAME = /\.jsonl?(?:\.|$)/;
const JSON_DOCUMENT = /\.json(?:\.|$)/;
const COMPANION = /-(?:wal|shm|journal)$/;

/** Where a part has text that can be overwritten. A folder gives each of its files. */
export async function* textPlacesOf(part: Part, savedAt?: string): AsyncGenerator<TextPlace> {
  if (part.kind === 'lines' || part.kind === 'entries' || part.kind === 'rows')
    yield { part, savedAt };
  if (part.kind === 'log') yield { part: { kind: 'owned', path: part.path } };
  if (part.kind !== 'owned' && part.kind !== 'blob' && part.kind !== 'leftover') return;
  const top = savedAt ?? ((part.kind === 'owned' && part.foundAt) || part.path);
  for await (const file of filesBelow(top)) {
    if (isDraft(file) || (COMPANION.test(file) && isNamedLikeDatabase(file.replace(COMPANION, ''))))
      continue;
    const original = savedAt === undefined ? file : path.join(part.path, path.relative(top, file));
    yield { part: { kind: 'owned', path: original }, savedAt: savedAt && file };
  }
}

/** A file of our own, such as a tombstone. */
export function placeOfFile(file: string): TextPlace {
  return { part: { kind: 'owned', path: file }, savedAt: file };
}

/** The shared databases in which old text outlasts a change to these places, as parts to scrub. */
export function remnantsOf(places: readonly TextPlace[]): Part[] {
  return places.flatMap(({ part, savedAt }) =>
    savedAt ? [] : (kindOf(part.kind).followUps?.(part) ?? []),
  );
}

/** Shows `visitor` every record of these places, reading each shared file once. Returns the errors. */
export async function visitText<Place extends TextPlace>(
  scope: PartScope,
  places: readonly Place[],
  visitor: TextVisitor<Place>,
): Promise<Map<Place, unknown>> {
  const errors = new Map<Place, unknown>();
  for (const group of groupBy(places, (place) => `${place.part.kind} ${fileOf(place)}`).values()) {
    await visitGroup(scope, group, visitor).catch((error: unknown) => {
      for (const place of group) errors.set(place, error);
    });
  }
  return errors;
}

async function visitGroup<Place extends TextPlace>(
  scope: PartScope,
  group: Place[],
  visitor: TextVisitor<Place>,
): Promise<void> {
  const first = group[0] as Place;
  const { part, savedAt } = first;
  if (part.kind === 'owned') return visitFile(scope, group, visitor);
  if (savedAt)
    return (part.kind === 'rows' ? overwriteSavedRows : overwriteSavedRecords)(first, visitor);
  if (part.kind === 'lines') return visitLines(scope, group, visitor);
  if (part.kind === 'entries') return visitEntries(scope, group, visitor);
  using database = Database.open(part.path, visitor.writes ? 'write' : 'read');
  if (!database) return;
  const wanted = group.flatMap((owner) =>
    (owner.part as PartOf<'rows'>).tables.map((selector) => ({ owner, selector })),
  );
  await overwriteInRows(database, clausesFor(database, wanted), visitor);
}

async function mayChangeIn(
  file: string,
  visitor: Pick<TextVisitor, 'mayChange'>,
): Promise<boolean> {
  for await (const block of siftBlocks(file)) if (visitor.mayChange(block)) return true;
  return false;
}

/** Several sessions may name one file. */
async function visitFile<Place extends TextPlace>(
  scope: PartScope,
  group: Place[],
  visitor: TextVisitor<Place>,
): Promise<void> {
  const first = group[0] as Place;
  const [file, name] = [fileOf(first), path.basename(first.part.path)];
  if (isNamedLikeDatabase(name)) return visitOwnDatabase(scope, first, visitor);
  if (isPacked(name)) {
    if (await mayChangeIn(file, visitor)) throw new Compressed(`${file} is compressed`);
    return;
  }
  const shape = { mayBeJson: JSON_NAME.test(name) };
  await overwriteInFile(file, { isDocument: JSON_DOCUMENT.test(name) }, (bytes) =>
    visitor.mayChange(bytes)
      ? group.map((place) => visitor.change(place, bytes, shape))[0]
      : undefined,
  );
}

async function visitOwnDatabase<Place extends TextPlace>(
  scope: PartScope,
  place: Place,
  visitor: TextVisitor<Place>,
): Promise<void> {
  const file = fileOf(place);
  // Even reading makes files beside it, so one that has nothing to change is not opened.
  if (
    !visitor.writes &&
    !(await mayChangeIn(file, visitor)) &&
    !(await mayChangeIn(`${file}-wal`, visitor))
  )
    return;
  const companions: string[] = [];
  for (const each of [`${file}-wal`, `${file}-shm`])
    if (place.savedAt && (await exists(each))) companions.push(each);
  {
    using database = Database.open(file, visitor.writes ? 'write' : 'read');
    if (!database) return;
    const clauses = database
      .tables()
      .map((table) => ({ table, sql: 'true', parameters: [], ownerOf: () => place }));
    await overwriteInRows(database, clauses, visitor);
  }
  if (!visitor.writes) return;
  await compact.scrub?.(file, [], scope);
  // SQLite has removed them, and a payload that lacks a file would pass for damaged.
  for (const each of companions) await fs.appendFile(each, '', { mode: PRIVATE_FILE });
}

async function visitLines<Place extends TextPlace>(
  { env }: PartScope,
  group: Place[],
  visitor: TextVisitor<Place>,
): Promise<void> {
  const partOf = ({ part }: Place): PartOf<'lines'> => part as PartOf<'lines'>;
  const { path: file, lock } = partOf(group[0] as Place);
  if (!(await exists(file))) return;
  const ownerOf = ownerLookup(group, (place) => partOf(place).where);
  await withAgentLock(file, visitor.writes ? lock : undefined, env, () =>
    overwriteInFile(file, { isDocument: false }, (bytes) => {
      const owner = visitor.mayChange(bytes) && ownerOf(parseJson(bytes.toString('utf8')));
      return owner ? visitor.change(owner, bytes, { mayBeJson: true }) : undefined;
    }),
  );
}

async function visitEntries<Place extends TextPlace>(
  scope: PartScope,
  group: Place[],
  visitor: TextVisitor<Place>,
): Promise<void> {
  const partOf = ({ part }: Place): PartOf<'entries'> => part as PartOf<'entries'>;
  for (const own of groupBy(group, (place) =>
    JSON.stringify([partOf(place).cell, partOf(place).at]),
  ).values()) {
    const part = partOf(own[0] as Place);
    const ownerOf = ownerLookup(own, (place) => partOf(place).where);
    const edit: Parameters<typeof editDocument>[2] = async (document) => {
      const members = document.membersAt(part.at) ?? [];
      const changed = members.map(({ key, text }) => {
        const owner = ownerOf(parseJson(text), key);
        return { key, text: owner ? changedText(visitor, owner, text) : text };
      });
      if (changed.some(({ text }, index) => text !== members[index]?.text))
        document.setMembersAt(part.at, changed);
    };
    if (!(await exists(part.path))) return;
    if (visitor.writes) await editDocument(part, scope, edit);
    else await readDocument(part).then((document) => document && edit(document));
  }
}
