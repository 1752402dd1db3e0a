import { createHash } from 'node:crypto';
import type { PartOf } from '../../model/part';
import { groupBy, Multiset, once } from '../../system/collections';
import { exists, PRIVATE_FILE } from '../../system/files';
import { fs } from '../../system/fs';
import { parseJson } from '../../system/json';
import type { JsonDocument, Member } from '../../system/json-document';
import { requireSqlite } from '../../system/sqlite/database';
import { editDocument, readDocument } from './documents';
import { createFromFrame } from './frames';
import { Unplaced, type PartKind, type PartScope, type Placed, type Refusals } from './kind';
import {
  loadRecords,
  ReturningRecords,
  saveCopiedRecords,
  saveRecords,
  type CopiedRecord,
  type SavedRecord,
} from './saved-records';
import { orderOf, ownerLookup } from './selector';

type EntriesPart = PartOf<'entries'>;

/** A part whose entries are saved in `savedAt`, or dropped if it has none. */
interface Claim {
  part: EntriesPart;
  savedAt?: string;
}

export const entries: PartKind<EntriesPart> = {
  action: 'its entries move to the trash',
  payloadFolder: 'records',
  opensPath: true,

  take: (path, items, scope) => editEntries(path, items, scope, removeEntries),

  async copy(path, items) {
    const taken: CopiedRecord[] = [];
    for (const own of groupBy(items, ({ part }) => JSON.stringify([part.cell, part.at])).values()) {
      const { cell, at } = (own[0] as Placed<EntriesPart>).part;
      const ownerOf = ownerLookup(own, ({ part }) => part.where);
      (await readDocument({ path, cell }))?.membersAt(at)?.forEach((member, index) => {
        const value = parseJson(member.text);
        const item = ownerOf(value, member.key);
        if (!item) return;
        const order = orderOf(value, item.part.orderBy);
        taken.push({ savedAt: item.savedAt, record: { index, order, ...member } });
      });
    }
    await saveCopiedRecords(taken);
  },

  scrub: (path, parts, scope) =>
    editEntries(
      path,
      parts.map((part) => ({ part })),
      scope,
      removeEntries,
    ),

  async putBack(path, items, scope) {
    for (const item of items) await makeLostList(item);
    const returned = new Set<Claim>();
    await editEntries(path, items, scope, async (document, at, claims) => {
      const members = document.membersAt(at);
      if (!members) return;
      for (const claim of claims) returned.add(claim);
      const merged = await returnEntries(members, claims, document);
      if (merged.length !== members.length) document.setMembersAt(at, merged);
    });
    const refusals: Refusals = new Map();
    for (const item of items) {
      if (!returned.has(item) && (await exists(item.savedAt)))
        refusals.set(item, new Unplaced('The list that held its entries is no longer there.'));
    }
    return refusals;
  },

  assertUsable: ({ cell }) => void (cell && requireSqlite()),

  followUps: ({ cell, path }) => (cell ? [{ kind: 'compact', path }] : []),
};

/** A file that is nothing but the list needs no frame to be made again. */
async function makeLostList({ part, savedAt, mayHaveStayed }: Placed<EntriesPart>): Promise<void> {
  if (!mayHaveStayed || part.cell || part.at.length > 0 || (await exists(part.path))) return;
  const [saved] = await loadRecords([savedAt]);
  const empty = saved?.records[0]?.key === undefined ? '[]' : '{}';
  if (saved)
    await createFromFrame(part.path, (draft) => fs.writeFile(draft, empty, { mode: PRIVATE_FILE }));
}

type Edit = (document: JsonDocument, at: readonly string[], claims: Claim[]) => Promise<void>;

async function editEntries(
  path: string,
  claims: Claim[],
  scope: PartScope,
  edit: Edit,
): Promise<void> {
  for (const own of groupBy(claims, ({ part }) => JSON.stringify(part.cell)).values()) {
    await editDocument({ ...own[0]?.part, path }, scope, async (document) => {
      if (
        !document.readable &&
        (await loadRecords(own.flatMap(({ savedAt }) => savedAt ?? []))).length > 0
      ) {
        throw new Error(`${path} is not valid JSON`);
      }
      for (const group of groupBy(own, ({ part }) => JSON.stringify(part.at)).values())
        await edit(document, group[0]?.part.at ?? [], group);
    });
  }
}

async function removeEntries(
  document: JsonDocument,
  at: readonly string[],
  claims: Claim[],
): Promise<void> {
  const ownerOf = ownerLookup(claims, (claim) => claim.part.where);
  const taken: { savedAt?: string; saved: SavedRecord }[] = [];
  document.removeMembersAt(at, (member, index) => {
    const value = parseJson(member.text);
    const claim = ownerOf(value, member.key);
    if (!claim) return false;
    const order = orderOf(value, claim.part.orderBy);
    const place = { index, keptBefore: index - taken.length, order };
    taken.push({ savedAt: claim.savedAt, saved: { ...place, ...member } });
    return true;
  });
  const leftBehind = once(() => digestOf(document.eachMemberAt(at)));
  for (const [savedAt, own] of groupBy(taken, (each) => each.savedAt)) {
    const records = own.map(({ saved }) => saved);
    if (savedAt) await saveRecords(savedAt, { leftBehind: leftBehind(), records });
  }
}

async function returnEntries(
  members: Member[],
  claims: Claim[],
  document: JsonDocument,
): Promise<Member[]> {
  const saved = await loadRecords(claims.flatMap(({ savedAt }) => savedAt ?? []));
  const wanted = new Set(saved.flatMap(({ records }) => records.map(identityOf)));
  const present = new Multiset();
  for (const member of members) {
    const identity = identityOf(member);
    if (wanted.has(identity)) present.add(identity);
  }
  const rivals = claims[0]?.part.rivals ?? [];
  const elsewhere = new Set(rivals.flatMap((at) => membersMatching(document, at)).map(identityOf));
  const missing = saved
    .flatMap(({ records }) => records)
    .filter((record) => !present.take(identityOf(record)) && !elsewhere.has(identityOf(record)));
  const digest = digestOf(members);
  const returning = new ReturningRecords(
    missing,
    saved.every(({ leftBehind }) => leftBehind === digest),
  );
  const orderBy = claims[0]?.part.orderBy;
  const merged = members.flatMap((member, index) => [
    ...returning.before(index, () => orderOf(parseJson(member.text), orderBy)),
    member,
  ]);
  return [...merged, ...returning.rest()];
}

function membersMatching(document: JsonDocument, at: readonly string[]): Member[] {
  const wildcard = at.indexOf('*');
  if (wildcard < 0) return document.membersAt(at) ?? [];
  return (document.membersAt(at.slice(0, wildcard)) ?? []).flatMap(({ key = '*' }) =>
    key === '*' ? [] : membersMatching(document, at.with(wildcard, key)),
  );
}

/** The same for an entry that the agent has since written with other spacing. */
function identityOf({ key, text }: Member): string {
  return key ?? JSON.stringify(parseJson(text));
}

function digestOf(members: Iterable<Member>): string {
  const digest = createHash('sha256');
  let separator = '';
  for (const member of members) {
    digest.update(separator + identityOf(member));
    separator = '\n';
  }
  return digest.digest('hex');
}
