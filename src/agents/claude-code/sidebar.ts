import path from 'node:path';
import type { Postponement } from '../../model/agent';
import type { Part } from '../../model/part';
import type { Remaining } from '../../model/result';
import type { TrashedSession } from '../../model/session';
import { groupBy, unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { messageOf } from '../../system/errors';
import { entriesOf } from '../../system/files';
import { parseObject } from '../../system/json';
import { isBelow } from '../../system/paths';
import type { Store } from '../kit/description';
import { ownFile, purgedFile } from '../kit/footprints';
import { uuidsIn } from '../kit/ids';
import { isThere } from '../kit/side-places';
import { textOf, Unseen } from '../kit/unseen';
import { DESKTOP_NAME, sidebarFolders, whyDesktopMayRun } from './desktop';
import { transcriptIds } from './store-index';

// Claude Desktop lists a session only if it has a record of it, and never looks for transcripts.

const RECORD = /^local_.+\.json$/;
const TOMBSTONE = /^deleted_(.+)$/;
/** `cliSessionId` is its present transcript; fields such as `priorCliSessionIds` name further ones. */
const NAMES_TRANSCRIPT = /cliSessionIds?$|^stagedTranscriptPath$/i;
const RUNS_ELSEWHERE = ['sshConfig', 'wslConfig', 'movedToCloud'];
/** Account and organization. */
const LEVELS = 2;

export interface SidebarRecord {
  file: string;
  /** The sessions whose transcripts it owns. */
  ids: string[];
  /** It is damaged, or its transcript is on another machine. It is never moved or removed. */
  isOpaque: boolean;
}

export interface Sidebar {
  recordsOf: (sessionId: string) => SidebarRecord[];
  /** The ids that the person has deleted in the app. */
  deleted: Set<string>;
  unseen: Remaining[];
}

export async function readSidebar(machine: Machine): Promise<Sidebar> {
  const [records, deleted, unseen] = [[] as SidebarRecord[], new Set<string>(), new Unseen()];
  const visit = async (folder: string, level: number): Promise<void> => {
    if (!(await isThere(folder))) return;
    for (const entry of await entriesOf(folder)) {
      const place = path.join(folder, entry.name);
      const [, deletedId] = TOMBSTONE.exec(entry.name) ?? [];
      if (deletedId !== undefined) deleted.add(deletedId);
      else if (RECORD.test(entry.name)) {
        const record = await unseen.attempt(place, () => readRecord(place));
        if (record) records.push(record);
      } else if (level < LEVELS && !entry.isFile())
        await unseen.attempt(place, () => visit(place, level + 1));
    }
  };
  for (const folder of sidebarFolders(machine))
    await unseen.attempt(folder, () => visit(folder, 0));
  const claims = records.flatMap((record) => record.ids.map((id) => ({ id, record })));
  const byId = groupBy(claims, ({ id }) => id);
  const recordsOf = (id: string): SidebarRecord[] =>
    byId.get(id)?.map(({ record }) => record) ?? [];
  return { recordsOf, deleted, unseen: unseen.places };
}

async function readRecord(file: string): Promise<SidebarRecord | undefined> {
  const text = await textOf(file);
  if (text === undefined) return undefined;
  const fields = parseObject(text);
  if (!fields) return { file, ids: unique(uuidsIn(text)), isOpaque: true };
  const ids = Object.entries(fields)
    .filter(([name]) => NAMES_TRANSCRIPT.test(name))
    // A path's folders may hold other ids.
    .flatMap(([, value]) => [value].flat().flatMap((each) => uuidsIn(String(each)).at(-1) ?? []));
  return { file, ids: unique(ids), isOpaque: RUNS_ELSEWHERE.some((name) => fields[name]) };
}

/** Why a record must outlast one of its sessions. `mayStay` says whether a transcript does. */
export function whyRecordStays(
  { ids, isOpaque }: SidebarRecord,
  mayStay: (sessionId: string) => boolean,
): string | undefined {
  if (isOpaque)
    return `${DESKTOP_NAME}'s sidebar entry for it is damaged, or belongs to another machine. Delete it in the app.`;
  const other = ids.find(mayStay);
  return other && `${DESKTOP_NAME}'s sidebar entry for it stays, since it also serves ${other}.`;
}

/** A record goes with the last of its transcripts, and only while the app is closed. */
export async function sidebarParts(
  store: Store,
  records: readonly SidebarRecord[],
  mayStay: (sessionId: string) => boolean,
): Promise<{ parts: Part[]; left: Remaining[] }> {
  const [parts, left]: [Part[], Remaining[]] = [[], []];
  for (const record of records) {
    const stays = whyRecordStays(record, mayStay);
    const runs = stays ? undefined : await whyDesktopMayRun(store);
    const why = stays ?? (runs && `${runs}, so its sidebar entry stays until the purge.`);
    if (why) left.push({ path: record.file, why });
    if (!stays) parts.push(runs ? purgedFile(record.file) : ownFile(record.file));
  }
  return { parts, left };
}

export function isRecord(machine: Machine, file: string): boolean {
  return sidebarFolders(machine).some((folder) => isBelow(folder, file));
}

export async function holdBackRecords(
  store: Store,
  { ownFiles }: TrashedSession,
): Promise<Remaining[]> {
  const records = ownFiles.filter((file) => isRecord(store.env, file));
  const runs = records.length > 0 ? await whyDesktopMayRun(store) : undefined;
  const why = `${runs}. Quit it and restore again, to bring its sidebar entry back.`;
  return runs ? records.map((file) => ({ path: file, why })) : [];
}

/** The app may have given the entry a new conversation since the delete, so it is read again. */
export async function postponeRecord(
  stores: readonly [Store, ...Store[]],
  file: string,
): Promise<Postponement | undefined> {
  if (!isRecord(stores[0].env, file)) return undefined;
  const whyWait = async (): Promise<string | undefined> => {
    const record = await readRecord(file);
    if (!record) return undefined;
    const runs = await whyDesktopMayRun(stores[0]);
    if (runs) return `${runs}, and would write its sidebar entry back.`;
    const existing = new Set((await Promise.all(stores.map(transcriptIds))).flat());
    return whyRecordStays(record, (id) => existing.has(id));
  };
  const reason = await whyWait().catch(messageOf);
  return reason === undefined ? undefined : { reason, leaveUntouched: true };
}
