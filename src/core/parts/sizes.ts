import type { Part } from '../../model/part';
import { groupBy } from '../../system/collections';
import { known, valueOf, type Known } from '../../system/look';
import { statUnlessAbsent } from '../../system/presence';
import { turnTaker } from '../../system/time';
import { measure } from '../../system/trees';
import { measureRows } from './rows';
import { ownFilesInStore } from './traits';

/**
 * The bytes that each owner's files and rows will have in the trash. Each database is read once, and
 * the rows of one that is larger than `largestDatabase` are left out.
 */
export async function sizesInStore<Owner>(
  partsByOwner: ReadonlyMap<Owner, readonly Part[]>,
  largestDatabase = Infinity,
): Promise<Map<Owner, Known<number>>> {
  const claims = [...partsByOwner].flatMap(([owner, parts]) =>
    parts.flatMap((part) => (part.kind === 'rows' ? { owner, part } : [])),
  );
  const inDatabase = new Map<string, Known<Map<Owner, number>>>();
  for (const [file, own] of groupBy(claims, ({ part }) => part.path)) {
    const isTooLarge = (): boolean => (statUnlessAbsent(file)?.size ?? 0) > largestDatabase;
    inDatabase.set(file, await known(() => (isTooLarge() ? new Map() : measureRows(file, own))));
  }

  const sizes = new Map<Owner, Known<number>>();
  const takeTurn = turnTaker();
  for (const [owner, parts] of partsByOwner) {
    await takeTurn();
    const size = async (): Promise<number> => {
      let { bytes } = await measure(...ownFilesInStore(parts));
      for (const file of new Set(parts.flatMap((part) => (part.kind === 'rows' ? part.path : []))))
        bytes += valueOf(inDatabase.get(file)).get(owner) ?? 0;
      return bytes;
    };
    sizes.set(owner, await known(size));
  }
  return sizes;
}
