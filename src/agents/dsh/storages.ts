import path from 'node:path';
import type { Part } from '../../model/part';
import { groupBy, unique } from '../../system/collections';
import { exists, namesIn } from '../../system/files';
import { listAt, objectAt, textAt } from '../../system/json';
import { readLinkedJson } from '../kit/side-places';
import { idOfName, storagesOf } from './places';

export const REGISTRY_VERSION = 2;
export const SESSIONS_TABLE = ['tables', 'sessions'];
export const ARCHIVED = ['global', 'archivedSessionIds'];
export const PINNED = ['global', 'pinnedSessionIds'];
export const WORKSPACES = ['tables', 'workspaces'];

export interface Units {
  registry: string;
  /** The projection cache up to 0.1: one file, which later versions leave in place. */
  cache: string;
  /** The later projection cache: a file for each session. */
  cacheFolder: string;
  feedback: string;
}

export function unitsOf(store: string): Units {
  const folder = storagesOf(store);
  return {
    registry: path.join(folder, 'workspace.json'),
    cache: path.join(folder, 'session_projcache.json'),
    cacheFolder: path.join(folder, 'session_projcache', 'sessions'),
    feedback: path.join(folder, 'message_feedback.json'),
  };
}

export function membersAt(document: unknown, keys: readonly string[]): [string, unknown][] {
  return Object.entries(objectAt(document, ...keys));
}

/** The files of the later projection cache, by session id. */
export async function cacheFilesOf(store: string): Promise<Map<string, string>> {
  const { cacheFolder } = unitsOf(store);
  const names = (await namesIn(cacheFolder)).filter((name) => name.endsWith('.json'));
  return new Map(names.map((name) => [idOfCacheFile(name), path.join(cacheFolder, name)]));
}

/** A record of the later cache keeps the session's first prompt, from which the title is made. */
export function firstPromptIn(cached: unknown): string | undefined {
  return textAt(cached, 'record', 'rows', 'titleInput', 'val', 'first', 'text');
}

export function idOfCacheFile(file: string): string {
  return idOfName(path.basename(file, '.json'));
}

/**
 * Builds a function that gives the entries of some sessions in a store's shared files. It names a
 * list even where they are not in it, since a running host may yet write them there.
 */
export async function entryFinder(store: string): Promise<(ids: string[]) => Part[]> {
  const { registry, cache, feedback } = unitsOf(store);
  const document = await readLinkedJson(registry);
  const memberships = membersAt(document, WORKSPACES).flatMap(([workspace, record]) =>
    listAt(record, 'sessionIds').map((id) => ({ id, workspace })),
  );
  const byId = groupBy(memberships, ({ id }) => id);
  const tables: string[] = [];
  for (const file of [cache, feedback]) if (await exists(file)) tables.push(file);

  return (ids) => {
    if (ids.length === 0) return [];
    const inTable = (file: string): Part => ({
      kind: 'entries',
      path: file,
      at: SESSIONS_TABLE,
      where: { $key: ids },
    });
    const inList = (at: string[], rival: string[]): Part => ({
      kind: 'entries',
      path: registry,
      at,
      where: { $value: ids },
      rivals: [rival],
    });
    if (document === undefined) return tables.map(inTable);
    const workspaces = unique(ids.flatMap((id) => byId.get(id) ?? []).map((own) => own.workspace));
    return [
      // The Harness refuses to start when an id is in two workspaces.
      ...workspaces.map((workspace) =>
        inList([...WORKSPACES, workspace, 'sessionIds'], [...WORKSPACES, '*', 'sessionIds']),
      ),
      inList(ARCHIVED, PINNED),
      inList(PINNED, ARCHIVED),
      ...tables.map(inTable),
    ];
  };
}
