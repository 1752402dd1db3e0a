import path from 'node:path';
import * as z from 'zod/mini';
import type { Carrying, Landing } from '../../model/moving';
import type { Remaining } from '../../model/result';
import type { TrashedSession } from '../../model/session';
import type { Member } from '../../system/archive';
import { memoize } from '../../system/collections';
import { exists, isDraft, makeFolder } from '../../system/files';
import { readChunks } from '../../system/lines';
import { valueOf } from '../../system/look';
import { isNamedLikeDatabase, isSharedMemory, readOutside } from '../../system/outside-reader';
import { measure, walk } from '../../system/trees';
import type { Catalog } from '../catalog/catalog';
import { factsOf, type Entry } from '../catalog/entry';
import { footprintsOf } from '../catalog/footprints';
import { agentOf, boundaryOf, type Context } from '../context';
import { confineFootprint } from '../delete/prepare';
import { siftSaved } from '../parts/carried';
import { frameOf } from '../parts/frames';
import type { Placed } from '../parts/kind';
import { saveFrame } from '../parts/rows/frame';
import { lacksMainPart, savedContents, savedName } from '../parts/saved';
import { areSavedAlike, copiedAs } from '../parts/traits';
import { copyRecords } from '../parts/transfer';
import { Payload } from '../trash/payload';
import { isPlainName, packedSession, type PackedSession } from './pack-format';

// Under the lock: what of each session goes into an archive. Nothing leaves its store or its payload.

export interface Captured {
  packed: PackedSession;
  members: Member[];
  /** What is the session's, but no archive may hold. */
  left: Remaining[];
}

interface Opened {
  items: Placed[];
  subagents: string[];
  left: Remaining[];
}

const NOT_CARRIED =
  'It belongs to this machine, may hold keys, or is something that the agent would run.';

/** Each session's capture, or the error that keeps it out. */
export async function captureAll(
  context: Context,
  catalog: Catalog,
  entries: readonly Entry[],
  scratch: string,
): Promise<Map<Entry, Captured | { error: unknown }>> {
  const live = entries.filter((entry) => entry.stored !== undefined);
  const footprints = await footprintsOf(catalog, live, { eachAlone: true });
  const results = new Map<Entry, Captured | { error: unknown }>();
  const opened = new Map<Entry, Opened>();
  for (const [index, entry] of entries.entries()) {
    const folder = path.join(scratch, String(index));
    const open = async (): Promise<Opened> => {
      if (!entry.stored) return openTrashed(context, new Payload(entry.tombstone));
      const { parts, subagents = [], left = [] } = valueOf(footprints.get(entry));
      const confined = await confineFootprint({ parts }, boundaryOf(context, entry.agent.id));
      const why = 'It lies behind a link that leads out of the store.';
      await makeFolder(path.join(folder, 'records'));
      const items = confined.inside.map((part, place) => ({
        part,
        savedAt: copiedAs(part) === 'files' ? part.path : path.join(folder, savedName(part, place)),
      }));
      return {
        items,
        subagents,
        left: [...left, ...confined.outside.map(({ path }) => ({ path, why }))],
      };
    };
    await open().then(
      (found) => opened.set(entry, found),
      (error: unknown) => results.set(entry, { error }),
    );
  }
  const records = live.flatMap((entry) => opened.get(entry)?.items ?? []);
  const errors = await copyRecords(
    context,
    records.filter(({ part }) => copiedAs(part) === 'records'),
  );
  const carrierOf = memoize((agent: string) => {
    const carry = agentOf(context, agent)?.can.carry as Carrying;
    return { carry, landingOf: carry.landings() };
  });
  for (const [entry, found] of opened) {
    try {
      const failed = found.items.find((item) => errors.has(item));
      if (failed) throw errors.get(failed);
      const prefix = `sessions/${results.size}`;
      const where = { prefix, scratch, ...carrierOf(entry.session.agent) };
      results.set(entry, await capture(catalog, entry, found, where));
    } catch (error) {
      results.set(entry, { error });
    }
  }
  return results;
}

async function openTrashed(context: Context, payload: Payload): Promise<Opened> {
  await payload.assertReachable(context.env);
  const manifest = await payload.readManifest();
  const items = manifest ? payload.place(manifest) : [];
  if (!manifest?.complete || (await lacksMainPart({ items })))
    throw new Error(`Its conversation is not in ${payload.folder}`);
  return { items, subagents: manifest.subagents, left: manifest.left ?? [] };
}

interface Destination {
  /** Of its members' names. */
  prefix: string;
  scratch: string;
  carry: Carrying;
  landingOf: ReturnType<Carrying['landings']>;
}

async function capture(
  { marks }: Catalog,
  entry: Entry,
  { items, subagents, left }: Opened,
  { prefix, scratch, carry, landingOf }: Destination,
): Promise<Captured> {
  const { agent, sessionId, title, cwd, branch, updatedAt } = entry.session;
  const { location } = entry.stored ?? entry.tombstone;
  const saved: TrashedSession = { sessionId, cwd, location, subagents, ...savedContents(items) };
  const places = items.map(({ part }) => carry.placeOf(part.path, location) ?? '');
  // What is packed is what an unpack would take.
  const landing = await landingOf({ sessionId, subagents, cwd, places }, null);
  const captured = {
    parts: [] as PackedSession['parts'],
    members: [] as Member[],
    left: [...left],
  };
  for (const [index, item] of items.entries()) {
    const place = places[index] ?? '';
    const part = landing.partAt(place);
    const member = `${prefix}/${path.basename(savedName(part ?? item.part, index))}`;
    const areFiles = copiedAs(item.part) === 'files';
    let source = areFiles ? (saved.locate(item.part.path) ?? '') : item.savedAt;
    if (!part || !areSavedAlike(part, item.part)) {
      if (areFiles && (await measure(source)).bytes > 0)
        captured.left.push({ path: item.part.path, why: NOT_CARRIED });
      source = '';
    } else if (!areFiles) {
      source = path.join(scratch, member);
      await siftSaved(part, item.savedAt, source);
      const shared = await carry.sharedRows?.(saved, item.part.path);
      if (shared && (await exists(source))) await saveFrame(item, shared, source);
    }
    const members = source ? await membersOf(source, member, landing, captured.left) : [];
    if (members.length === 0 && index === 0) throw new Error(`${location} cannot be packed`);
    if (members.length === 0) continue;
    const frame = areFiles ? [] : await membersOf(frameOf(source), frameOf(member), landing, []);
    captured.parts.push({ place, member });
    for (const each of [...members, ...frame]) captured.members.push(each);
  }
  const { pinned, label } = marks.of(entry.session) ?? {};
  const facts = { agent, sessionId, title, cwd, branch, updatedAt, subagents, pinned, label };
  const { dependsOn } = factsOf(entry);
  const { data: packed } = z.safeParse(packedSession, { ...facts, dependsOn, ...captured });
  if (!packed) throw new Error('Its id has characters that an archive does not take');
  return { ...captured, packed };
}

async function membersOf(
  top: string,
  name: string,
  { omits }: Landing,
  left: Remaining[],
): Promise<Member[]> {
  const members: Member[] = [];
  for await (const { path: file, stats } of walk(top)) {
    const below = path.relative(top, file).split(path.sep).filter(Boolean);
    const isTransient = isDraft(file) || isSharedMemory(file);
    if (isTransient || omits?.(path.basename(file))) continue;
    if (
      (!stats.isFile() && !stats.isDirectory()) ||
      !below.every((each) => isPlainName(each, 'linux'))
    ) {
      left.push({ path: file, why: 'An archive holds no links, and only plain names.' });
      continue;
    }
    const size = stats.isFile() ? stats.size : 0;
    members.push({
      name: [name, ...below].join('/'),
      type: stats.isFile() ? 'file' : 'directory',
      size,
      mode: stats.mode & 0o777,
      modifiedAt: stats.mtimeMs,
      content: () => startOf(file, size),
    });
  }
  // A walk gives a folder after what is in it.
  return members.reverse();
}

/** What an agent appends meanwhile is left out. */
async function* startOf(file: string, size: number): AsyncGenerator<Buffer> {
  let left = size;
  if (left === 0) return;
  for await (const chunk of isNamedLikeDatabase(file) ? readOutside(file) : readChunks(file)) {
    yield chunk.subarray(0, left);
    if ((left -= chunk.length) <= 0) return;
  }
  throw new Error(`${file} was changed while it was packed`);
}
