import path from 'node:path';
import type { Redaction } from '../../model/agent';
import type { Session } from '../../model/result';
import { entryAt, isDraft, removeTree } from '../../system/files';
import { appendGzip } from '../../system/gzip';
import { readChunks } from '../../system/lines';
import type { Secret } from '../../system/secrets/secret';
import type { ValueFinder } from '../../system/secrets/value-finder';
import { filesBelow } from '../../system/trees';
import type { Context } from '../context';
import { textPlacesOf, visitText } from '../parts/overwrite';
import { fileOf } from '../parts/overwrite/visitor';
import { digestOfEnds } from '../protect/file-state';
import { packedNameOf } from '../protect/packer';
import { unpack, unpackedAt } from '../protect/unpack';
import { blocksOfPacked } from '../secrets/stored-text';
import { idPrefixOf, type SafetyCopy } from '../trash/safety-copies';
import { patcher } from './patches';
import { survey, toSurvey, type SurveyedPlace } from './survey';

/** The safety copies of an id that hold some of the values, by their names. It needs no lock. */
export async function copiesHolding(
  { copies }: Context,
  names: readonly string[],
  session: Session,
  finder: ValueFinder,
): Promise<Map<string, Secret[]>> {
  const holding = new Map<string, Secret[]>();
  for (const name of names.filter((each) => each.startsWith(idPrefixOf(session)))) {
    const secrets: Secret[] = [];
    for await (const file of filesBelow(copies.folderOf(name))) {
      if (!file.endsWith('.gz') || isDraft(file)) continue;
      try {
        for await (const block of blocksOfPacked(file))
          for (const { secret } of finder.occurrencesIn(block)) secrets.push(secret);
      } catch {
        // What comes after damage cannot be restored either. The search afterwards names the file.
      }
    }
    if (secrets.length > 0) holding.set(name, secrets);
  }
  return holding;
}

/** Under the lock: unpacks a copy, redacts it as a payload, and packs what has changed. One write makes that count. */
export async function redactCopy(
  context: Context,
  name: string,
  finder: ValueFinder,
  redaction: Redaction,
): Promise<void> {
  const { copies } = context;
  const copy = copies.read(name);
  await copies.abandonUpdate(name, copy);
  if (!copy) return;
  try {
    await unpack(context, name, copy);
    const places: SurveyedPlace[] = [];
    for (const { part, savedAs } of copy.contents)
      for await (const place of textPlacesOf(part, path.join(copies.unpacking, savedAs)))
        places.push(toSurvey(place, redaction));
    await survey(context, places, finder);
    const changing = places.filter(({ patches }) => patches.length > 0);
    const errors = await visitText(
      context,
      changing,
      patcher(changing.flatMap(({ patches }) => patches)),
    );
    for (const error of [...places.map((place) => place.error), ...errors.values()])
      if (error) throw error as Error;
    await repack(context, name, copy, new Set(changing.map(fileOf)));
    await copies.write(name, { ...copy, title: finder.masked(copy.title) });
  } finally {
    await removeTree(copies.unpacking);
  }
}

async function repack(
  { copies }: Context,
  name: string,
  copy: SafetyCopy,
  changed: ReadonlySet<string>,
): Promise<void> {
  for (const content of copy.contents) {
    for (const entry of content.entries) {
      const file = unpackedAt(copies.unpacking, content, entry.name);
      if (!entry.file || !changed.has(file.replace(/(?<=\.(?:db|sqlite)3?)-wal$/, ''))) continue;
      const packed = packedNameOf(file);
      const packedBytes = await appendGzip(
        path.join(copies.folderOf(name), packed),
        0,
        readChunks(file),
        Infinity,
      );
      const size = (await entryAt(file))?.size ?? 0;
      entry.file = {
        ...entry.file,
        packed,
        packedBytes,
        size,
        digest: await digestOfEnds(file, size),
      };
    }
  }
}
