import fs from 'node:fs';
import path from 'node:path';
import type { Stray } from '../../core/agent';
import { groupBy, unique } from '../../system/collections';
import type { Machine } from '../../system/environment';
import { exists, namesIn } from '../../system/files';
import { indexedSessions } from '../session-store';
import { strayOf } from '../strays';
import { footprintsOf } from './footprint';
import { chatFolders } from './list';
import type { WhyOpen } from './openness';
import { chatFolderOf } from './places';
import { sessionStoreOf } from './session-store';
import { readSideFiles, scopesOf, scopesWithEdits } from './side-files';
import { embeddedIds, indexEntries, stateOf } from './state';
import { pathOfUri, workspaceUri } from './workspace';

/** Other providers' sessions have edits and index entries too, under ids of other shapes. */
const LOCAL_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** A chat as it would be listed if its files were in place. */
interface Absent {
  sessionId: string;
  user: string;
  files: [string, ...string[]];
  title?: string;
  cwd: string | null;
  updatedAt: number;
}

/**
 * Only a folder of edits or an index entry shows that a chat's file belongs on this machine.
 * Copilot's files and rows do not: on a remote, they are all that a live chat has.
 */
export async function straysOf(
  env: Machine,
  users: readonly string[],
  whyOpen: WhyOpen,
): Promise<Stray[]> {
  const taken = new Set<string>();
  for (const folder of (await Promise.all(users.map(chatFolders))).flat()) {
    // A link to a disk that is not here hides chats of any id.
    if ((await exists(folder)) && !fs.existsSync(folder)) return [];
    // By name and not by the listing, so that a link or a file that was set aside counts too.
    for (const name of await namesIn(folder)) taken.add(name.replace(/\..*/, ''));
  }
  const absent: Absent[] = [];
  for (const user of users) absent.push(...(await absentIn(env, user, taken, whyOpen)));
  const footprints = await footprintsOf(env, absent, whyOpen);
  return Promise.all(
    absent.map(({ files, title, ...chat }, index) => {
      const parts = footprints[index]?.parts.filter((part) => !files.includes(part.path)) ?? [];
      return strayOf('leftover', { ...chat, title, bytes: 0, location: files[0] }, { parts });
    }),
  );
}

async function absentIn(
  env: Machine,
  user: string,
  taken: ReadonlySet<string>,
  whyOpen: WhyOpen,
): Promise<Absent[]> {
  const { indexed, embedded, unreadable } = await readStates(user);
  const sideFiles = await readSideFiles(user);
  const ids = unique([...sideFiles.edited, ...indexed.keys()]).filter(
    (id) => LOCAL_ID.test(id) && !taken.has(id) && !embedded.has(id),
  );
  if (ids.length === 0) return [];
  const rows = indexedSessions(sessionStoreOf(user));
  const absent: Absent[] = [];
  for (const sessionId of ids) {
    const entries = indexed.get(sessionId) ?? [];
    const scopes = unique([
      ...entries.map(({ scope }) => scope),
      ...scopesWithEdits(sideFiles.of(sessionId)),
    ]);
    const [home, ...others] = scopes;
    if (home === undefined || scopes.some((scope) => unreadable.has(scope))) continue;
    // A window may hold a chat that it has not saved yet.
    if ((await Promise.all(scopes.map(whyOpen))).some(Boolean)) continue;
    const fileIn = (scope: string): string => path.join(chatFolderOf(scope), `${sessionId}.jsonl`);
    const [uri, row] = [await workspaceUri(home), rows.get(sessionId)];
    absent.push({
      sessionId,
      user,
      files: [fileIn(home), ...others.map(fileIn)],
      title: entries[0]?.title ?? row?.title,
      cwd: (uri && pathOfUri(uri, env.platform)) ?? null,
      updatedAt: entries[0]?.time ?? row?.updatedAt ?? 0,
    });
  }
  return absent;
}

interface States {
  indexed: Map<string, { scope: string; title?: string; time?: number }[]>;
  embedded: Set<string>;
  /** The scopes whose state may hold any chat. */
  unreadable: Set<string>;
}

async function readStates(user: string): Promise<States> {
  const entries = [];
  const [embedded, unreadable] = [new Set<string>(), new Set<string>()];
  for (const scope of await scopesOf(user)) {
    try {
      for (const id of embeddedIds(stateOf(scope))) embedded.add(id);
      for (const [id, entry] of indexEntries(stateOf(scope))) entries.push({ id, scope, ...entry });
    } catch {
      unreadable.add(scope);
    }
  }
  return { indexed: groupBy(entries, ({ id }) => id), embedded, unreadable };
}
