import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import * as z from 'zod/mini';
import { readArchive, type Member } from '../../system/archive';
import { isAbort, messageOf, unlessMissing } from '../../system/errors';
import { isMetadata, makeFolder, PRIVATE_FILE } from '../../system/files';
import { fs } from '../../system/fs';
import { parseJson, valueAt } from '../../system/json';
import { formatBytes, oneLine } from '../../system/text';
import { quote } from '../catalog/select';
import type { Context } from '../context';
import { RegistryError } from '../outcomes';
import { frameOf } from '../parts/frames';
import {
  CONTENTS,
  isPlainName,
  LIMITS,
  mostBytesIn,
  PACK_FORMAT,
  packContents,
  type PackContents,
} from './pack-format';

// An archive may be anyone's. One that holds anything but plain files under plain names is refused whole.

/** `sessions/<number>/<part>`. */
const PART_DEPTH = 3;

export interface Pack extends PackContents {
  /** Of each part, by its member's name. */
  sizes: Map<string, { files: number; bytes: number }>;
}

/**
 * Reads all of an archive, and checks it. With `into`, the members that `isWanted` names are also
 * written below that folder.
 */
export async function readPack(
  { env }: Context,
  file: string,
  options: { signal?: AbortSignal; into?: string; isWanted?: (member: string) => boolean } = {},
): Promise<Pack> {
  const { signal, into, isWanted } = options;
  const stats = await unlessMissing(fs.stat(file));
  if (!stats?.isFile())
    throw new RegistryError('registry/bad-request', `There is no file ${file}.`);
  const most = mostBytesIn(stats.size);
  const tooLarge = new Error(`it unpacks to over ${formatBytes(most)}, too much for its size`);
  const sizes: Pack['sizes'] = new Map();
  const seen = new Set<string>();
  let stored: unknown;
  try {
    for await (const member of readArchive(file, most, tooLarge)) {
      signal?.throwIfAborted();
      const names = namesOf(member, env.platform);
      const [name, part] = [names.join('/'), names.slice(0, PART_DEPTH).join('/')];
      if (seen.has(name)) throw new Error(`it has ${quote(name)} twice`);
      if (seen.add(name).size > LIMITS.members) throw new Error('it has too many files');
      if (name === CONTENTS && member.size > LIMITS.contentsBytes) throw tooLarge;
      if (name === CONTENTS) stored = parseJson(String(await buffer(member.content() as never)));
      // Packing it again by hand adds folders, and on a Mac further files.
      const isAdded = member.type === 'directory' ? names.length < PART_DEPTH : isMetadata(name);
      if (name === CONTENTS || isAdded) continue;
      const { files = 0, bytes = 0 } = sizes.get(part) ?? {};
      sizes.set(part, {
        files: files + Number(member.type === 'file'),
        bytes: bytes + member.size,
      });
      if (into && isWanted?.(part)) await extract(member, path.join(into, ...names));
    }
    return { ...contentsOf(file, stored, [...sizes.keys()]), sizes };
  } catch (error) {
    if (error instanceof RegistryError || isAbort(error) || error === signal?.reason) throw error;
    const message = `${file} cannot be unpacked: ${messageOf(error).replace(/\.$/, '')}.`;
    throw new RegistryError('registry/bad-request', oneLine(message));
  }
}

function namesOf({ name, type }: Member, platform: NodeJS.Platform): string[] {
  if (type !== 'file' && type !== 'directory')
    throw new Error(`${quote(name)} in it is a link, or another thing that is no file`);
  const relative = name.replace(/^\.(?:\/|$)/, '').replace(/(?<=.)\/$/, '');
  const names = relative === '' ? [] : relative.split('/');
  if (names.every((each) => isPlainName(each, platform))) return names;
  throw new Error(
    `the name ${quote(name)} in it leads elsewhere, or is none that this system takes`,
  );
}

async function extract(member: Member, target: string): Promise<void> {
  if (member.type === 'directory') return makeFolder(target);
  await makeFolder(path.dirname(target));
  // A backup of a script keeps its right to be run, and nobody else gets to read anything.
  const mode = PRIVATE_FILE | (member.mode & 0o100);
  await fs.writeFile(target, member.content(), { flag: 'wx', mode, flush: true });
  await fs.utimes(target, new Date(), new Date(Math.min(member.modifiedAt || 0, Date.now())));
}

function contentsOf(file: string, stored: unknown, members: readonly string[]): PackContents {
  const format = valueAt(stored, 'format');
  if (typeof format === 'number' && format > PACK_FORMAT)
    throw new RegistryError(
      'registry/newer-format',
      `${file} has format ${format}, from a newer Session Registry. Update to unpack it.`,
    );
  const { data } = z.safeParse(packContents, stored);
  if (!data)
    throw new Error(`it has no ${CONTENTS} that can be read, so it is no pack of sessions`);
  const named = data.sessions.flatMap(({ parts }) => parts.map(({ member }) => member));
  const [expected, present] = [new Set([...named, ...named.map(frameOf)]), new Set(members)];
  const [stray, lost] = [
    members.find((each) => !expected.has(each)),
    named.find((each) => !present.has(each)),
  ];
  if (stray !== undefined) throw new Error(`${quote(stray)} in it belongs to no session`);
  if (lost !== undefined) throw new Error(`${quote(lost)} is missing from it`);
  if (new Set(named).size < named.length) throw new Error('it names one of its files twice');
  return data;
}
