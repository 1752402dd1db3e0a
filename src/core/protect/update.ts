import path from 'node:path';
import type { Part } from '../../model/part';
import type { Session } from '../../model/result';
import type { Footprint } from '../../model/session';
import { entryAt, exists, makeFolder, syncFolder } from '../../system/files';
import { deletionFactsOf } from '../catalog/deletion-facts';
import type { LiveEntry } from '../catalog/entry';
import type { Context } from '../context';
import type { Placed } from '../parts/kind';
import { savedName } from '../parts/saved';
import { copiedAs } from '../parts/traits';
import { copyRecords } from '../parts/transfer';
import type { CopiedPart, SafetyCopy } from '../trash/safety-copies';
import { keepIfLonger, transcriptsOf } from './cut-short';
import { digestOfWhole } from './file-state';
import { placeOf, stampOf, versionOfRecords } from './freshness';
import { withGoneFiles } from './gone-files';
import { ChangedMeanwhile, Packer, type Allowance } from './packer';
import { readUnlessDamaged } from './retire';

// Under the lock: how one copy is brought up to date.

/** A session to copy. Its footprint has only the parts inside its agent's stores. */
export interface Job {
  entry: LiveEntry;
  name: string;
  footprint: Footprint;
  unreached: string[];
}

/** A part's records, read into a file of their own. */
interface Staged extends Placed {
  version?: string;
  error?: unknown;
}

/** Reads the records of a batch, each shared file once. */
export async function stageRecords(
  context: Context,
  jobs: readonly Job[],
): Promise<Map<Part, Staged>> {
  await context.copies.beginStaging();
  const parts = jobs
    .flatMap(({ footprint }) => footprint.parts)
    .filter((part) => copiedAs(part) === 'records');
  // The version is taken first, so that a change during the reading is copied next time.
  const items = parts.map((part, index): Staged => {
    const savedAt = path.join(context.copies.staging, path.basename(savedName(part, index)));
    return { part, savedAt, version: versionOfRecords(part) };
  });
  const errors = await copyRecords(context, items);
  return new Map(items.map((item) => [item.part, { ...item, error: errors.get(item) }]));
}

/** `onEarlier` gets the copy if that was longer than the session, and so has gone to the trash. */
export async function updateCopy(
  context: Context,
  job: Job,
  staged: ReadonlyMap<Part, Staged>,
  allowance: Allowance,
  onEarlier: (session: Session) => void,
): Promise<'copied' | 'unchanged' | 'unfinished'> {
  const { copies } = context;
  const { entry, name, footprint } = job;
  for (const part of footprint.parts) if (staged.get(part)?.error) throw staged.get(part)?.error;
  const [main] = footprint.parts as [Part];
  if (!(await exists(staged.get(main)?.savedAt ?? main.path))) throw new ChangedMeanwhile();

  let copy = readUnlessDamaged(context, name);
  const sizes = await transcriptSizesOf(copy);
  const sameness = {
    checked: copies.readUnfinished(name),
    areRecordsSame: copy && (await hasSameRecords(copy, footprint.parts, staged)),
  };
  const earlier = copy && (await keepIfLonger(context, name, copy, entry, sameness));
  if (earlier) {
    onEarlier(earlier.session);
    copy = undefined;
  }
  const folder = copies.folderOf(name);
  await makeFolder(folder);
  const packer = new Packer(folder, copies.readUnfinished(name), allowance);
  const packedBefore = packer.packedSize;
  try {
    const contents = await packParts(packer, footprint.parts, staged, copy);
    if (packer.hasWritten) await syncFolder(folder);
    if (packer.isUnfinished) {
      // Files that are rewritten faster than they are packed would hold up every other session.
      if (packedBefore > 0 && packer.packedSize <= packedBefore) throw new ChangedMeanwhile();
      await copies.writeUnfinished(name, packer.progress);
      return 'unfinished';
    }
    // An agent that removes or cuts a session does not wait for our lock.
    if (contents[0]?.entries.length === 0 || !(await haveNotShrunk(sizes)))
      throw new ChangedMeanwhile();
    await copies.write(
      name,
      describe(context, job, await withGoneFiles(contents, copy, context.env.now())),
    );
    return packer.hasWritten ? 'copied' : 'unchanged';
  } catch (error) {
    await copies.abandonUpdate(name, readUnlessDamaged(context, name));
    throw error;
  }
}

async function hasSameRecords(
  { contents }: SafetyCopy,
  parts: readonly Part[],
  staged: ReadonlyMap<Part, Staged>,
): Promise<boolean> {
  const files = parts.flatMap((part) => staged.get(part)?.savedAt ?? []);
  const digests = await Promise.all(files.map(digestOfWhole));
  return contents
    .filter(({ part }) => copiedAs(part) === 'records')
    .every(({ entries }) =>
      entries.every(({ name, file }) => name !== '' || digests.includes(file?.digest ?? '')),
    );
}

/** The present size of each transcript that the copy has. */
async function transcriptSizesOf(copy: SafetyCopy | undefined): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  for (const { original } of copy ? transcriptsOf(copy) : [])
    sizes.set(original, (await entryAt(original))?.size ?? 0);
  return sizes;
}

async function haveNotShrunk(sizes: ReadonlyMap<string, number>): Promise<boolean> {
  for (const [file, size] of sizes) if (((await entryAt(file))?.size ?? 0) < size) return false;
  return true;
}

async function packParts(
  packer: Packer,
  parts: readonly Part[],
  staged: ReadonlyMap<Part, Staged>,
  copy: SafetyCopy | undefined,
): Promise<CopiedPart[]> {
  const ofKind = (kind: 'files' | 'records'): CopiedPart[] =>
    (copy?.contents ?? []).filter(({ part }) => copiedAs(part) === kind);
  const earlier = new Map(
    ofKind('files').flatMap((content) =>
      content.entries.map((each) => [placeOf(content, each.name), each] as const),
    ),
  );
  const contents = parts.map((part, index): CopiedPart => ({
    part,
    savedAs: savedName(part, index),
    entries: [],
  }));
  for (const content of contents.filter(({ part }) => copiedAs(part) === 'files'))
    content.entries = await packer.packTree(content.part.path, earlier);
  for (const content of packer.isUnfinished ? [] : contents) {
    const records = staged.get(content.part);
    if (!records) continue;
    content.version = records.version;
    content.entries = await packer.packRecords(records.savedAt, ofKind('records'));
  }
  return contents;
}

function describe(
  context: Context,
  { entry, footprint, unreached }: Job,
  contents: CopiedPart[],
): SafetyCopy {
  const { stores } = entry.agent;
  return {
    ...deletionFactsOf(context.env, entry, footprint.subagents ?? [], context.env.now()),
    roots: stores.boundary,
    setting: stores.setting(entry.session.location),
    todos: footprint.todos ?? 0,
    unreached,
    stamp: stampOf(context, entry),
    contents,
  };
}
