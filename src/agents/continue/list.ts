import path from 'node:path';
import { entriesOf, isMetadata, sha256 } from '../../system/files';
import { listAt, textAt, valueAt } from '../../system/json';
import type { SessionIn, Store } from '../kit/description';
import { documentHead } from '../kit/document-head';
import { blankSession } from '../kit/leftovers';
import { LONGEST_TITLE, type Scan } from '../kit/scan';
import { pathOfUri } from '../kit/uris';
import { textOf } from './messages';
import { listOf, sessionsOf } from './places';

export async function list(store: Store, scan: Scan): Promise<SessionIn[]> {
  const sessions: SessionIn[] = [];
  for (const entry of await entriesOf(sessionsOf(store.folder))) {
    const location = path.join(sessionsOf(store.folder), entry.name);
    if (!entry.name.endsWith('.json') || entry.isDirectory() || isMetadata(location)) continue;
    if (location === listOf(store.folder)) continue;
    const file = await scan.file(location, (_, size) => readFacts(store, location, size));
    // Continue goes by the file's name, whatever id stands in it.
    const blank = blankSession(store, path.basename(location, '.json'), location);
    if (file)
      sessions.push({ ...blank, ...file.facts, bytes: file.bytes, updatedAt: file.modifiedAt });
  }
  return sessions;
}

function readFacts(store: Store, file: string, size: number): Partial<SessionIn> {
  const { value: session, isWhole } = documentHead(file, size);
  const messages = listAt(session, 'history').map((item) => valueAt(item, 'message'));
  const empty = isWhole && Array.isArray(valueAt(session, 'history')) && messages.length === 0;
  const prompt = textOf(messages.find((message) => textAt(message, 'role') === 'user'));
  return { ...describe(store, session, prompt), empty, lineage: lineageOf(messages) };
}

/** From a session, or from its entry in the list. */
export function describe({ env }: Store, record: unknown, prompt?: string): Partial<SessionIn> {
  const title = textAt(record, 'title')?.replace(/^(?:Untitled|New) Session$/, '') || prompt;
  const folder = textAt(record, 'workspaceDirectory');
  const cwd = folder ? (pathOfUri(folder, env.platform) ?? folder) : null;
  return { title: title?.slice(0, LONGEST_TITLE) || undefined, cwd };
}

/** A fork names no source, but begins as that does. Only an extension's messages have ids. */
function lineageOf([first, reply]: unknown[]): string | undefined {
  const callId = textAt(listAt(reply, 'toolCalls')[0], 'id');
  const start = [textOf(first).slice(0, 1000), callId ?? textOf(reply).slice(0, 1000)];
  return first === undefined ? undefined : (textAt(first, 'id') ?? sha256(start.join('\0')));
}
