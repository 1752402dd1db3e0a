import path from 'node:path';
import type { StoredSession } from '../../model/session';
import { entriesOf } from '../../system/files';
import { textAt, timeAt, type JsonObject } from '../../system/json';
import { FileEnds, type JsonlWindow } from '../../system/jsonl-window';
import { readChunks, recordsIn, upToScanLimit } from '../../system/lines';
import { readSettings } from '../../system/settings';
import type { SessionIn, Store } from '../kit/description';
import { laterFolders } from '../kit/later-folders';
import { blankSession } from '../kit/leftovers';
import { LONGEST_TITLE, type Scan } from '../kit/scan';
import { entriesSeenIn, foldersOrLinksIn, isThere } from '../kit/side-places';
import { promptsIn, type Prompt } from './messages';
import { idInName, isProjectFolder, sessionsOf, settingsOf } from './places';
import { splitPrompt } from './prompt';

const WINDOW = 64 * 1024;
const NEWEST_FORMAT = 3;
const SETTING_RECORDS: unknown[] = ['session', 'model_change', 'thinking_level_change'];

interface Facts {
  /** Absent without a header, as in the file that Pi makes anew when an open one is moved. */
  id?: string;
  /** The id of the last record. Pi resumes the chain of parents that ends there. */
  leaf?: string;
  listed: Partial<StoredSession>;
}

export interface PiSession extends SessionIn {
  modifiedAt: number;
  facts?: Facts;
}

export async function list(store: Store, scan: Scan): Promise<PiSession[]> {
  const listFolder = async (folder: string): Promise<PiSession[]> => {
    const sessions: PiSession[] = [];
    for (const entry of await entriesOf(folder)) {
      if (!entry.name.endsWith('.jsonl') || entry.isDirectory()) continue;
      const location = path.join(folder, entry.name);
      const file = await scan.file(location, readFacts);
      // Any other folder may hold other programs' files too.
      const lastResort = isProjectFolder(folder) ? path.basename(location, '.jsonl') : undefined;
      const sessionId = file?.facts?.id ?? idInName(location) ?? lastResort;
      if (!file || sessionId === undefined) continue;
      const { updatedAt = file.modifiedAt, ...listed } = file.facts?.listed ?? {};
      const usedIn = await laterFolders(scan, location, listed.cwd ?? null, lastFolderIn);
      const blank = blankSession(store, sessionId, location);
      sessions.push({ ...blank, ...file, ...listed, updatedAt, usedIn });
    }
    return sessions;
  };
  await scan.attempt(settingsOf(store.folder), () => assertSettingsReadable(store));
  return [
    ...(await scan.projectFolders(sessionsOf(store.folder), listFolder)),
    ...(await listFolder(sessionsOf(store.folder))),
    ...(await listFolder(store.folder)),
  ];
}

/** Also those that a listing leaves out, such as behind a link. Throws if any cannot be seen. */
export async function everyTranscript(stores: readonly Store[]): Promise<string[]> {
  const transcripts: string[] = [];
  for (const store of stores) {
    await assertSettingsReadable(store);
    const sessions = sessionsOf(store.folder);
    for (const folder of [store.folder, sessions, ...(await foldersOrLinksIn(sessions))]) {
      for (const { name } of await entriesSeenIn(folder))
        if (name.endsWith('.jsonl')) transcripts.push(path.join(folder, name));
    }
  }
  return transcripts;
}

/** The main store's settings may name another folder of sessions. */
async function assertSettingsReadable({ folder, origin }: Store): Promise<void> {
  if (origin !== 'main' || !(await isThere(settingsOf(folder)))) return;
  const settings = readSettings(settingsOf(folder));
  if (settings.is === 'unknown') throw new Error(settings.reason);
}

/** The header keeps the first folder. The system prompt is recorded again when it changes. */
function lastFolderIn(tail: JsonlWindow): string | undefined {
  return tail.last(
    '<cwd>',
    (record) =>
      /^<cwd>\n(.+)\n<\/cwd>$/.exec(textAt(record, 'message', 'sections', 'cwd') ?? '')?.[1],
  );
}

async function readFacts(file: string, size: number): Promise<Facts> {
  using ends = new FileEnds(file, size);
  const [head, tail] = [ends.head(WINDOW), ends.tail(WINDOW)];
  const header = head.first('"session"', (each) => (each.type === 'session' ? each : undefined));
  const last = tail.last('"type"', (record) => record);
  const prompt = await firstPrompt(file);
  const name = tail.last('"session_info"', nameIn) ?? (head.whole ? '' : await latestName(file));
  const listed = {
    cwd: textAt(header, 'cwd') ?? null,
    title: (name || (prompt && splitPrompt(prompt.text).typed) || undefined)?.slice(
      0,
      LONGEST_TITLE,
    ),
    updatedAt: tail.last('"message"', (record) => timeAt(record, 'message', 'timestamp')),
    empty: header && head.whole && head.everyRecord(saysNothing),
    // A fork copies its source's records, with their ids and times.
    lineage: prompt?.id && `${prompt.id} ${prompt.at}`,
    forkedFrom: idInName(textAt(header, 'parentSession') ?? ''),
  };
  const isChained = header && last?.parentId !== undefined;
  return { id: textAt(header, 'id'), leaf: isChained ? textAt(last, 'id') : undefined, listed };
}

async function firstPrompt(file: string): Promise<Prompt | undefined> {
  for await (const prompt of promptsIn(file)) return prompt;
  return undefined;
}

function saysNothing(record: JsonObject): boolean {
  if (record.type === 'session' && Number(record.version) > NEWEST_FORMAT) return false;
  return SETTING_RECORDS.includes(record.type) || textAt(record, 'message', 'role') === 'system';
}

/** An empty name clears an earlier one. */
function nameIn(record: JsonObject): string | undefined {
  return record.type === 'session_info' ? (textAt(record, 'name')?.trim() ?? '') : undefined;
}

/** Pi writes a name once, when it is given, so it may stand anywhere. */
async function latestName(file: string): Promise<string> {
  let name = '';
  for await (const record of recordsIn(upToScanLimit(readChunks(file)), '"session_info"'))
    name = nameIn(record) ?? name;
  return name;
}
