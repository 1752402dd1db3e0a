import { basename } from 'node:path';
import { entryAt } from '../../system/files';
import { listAt, textAt, valueAt } from '../../system/json';
import { readChunks, recordsIn } from '../../system/lines';
import type { Purged, Store } from '../kit/description';
import { notingReader, type ChunkReader } from '../kit/mentions';
import { isThere, readLinkedJson } from '../kit/side-places';
import { claimPrompts } from '../kit/trace-rules';
import { mayRunInteractively } from './activity';
import { promptOf } from './events';
import type { PurgedFiles, SessionFiles } from './purged';
import { readWorkspace } from './workspace';

const KEY = 'commandHistory';
const WITH_ARGUMENT = /^\/[\w-]+(?: rename)?\s+(\S.*)$/s;

/** The prompt history has no ids, so it is matched by text. */
export async function historyEntries(
  store: Store,
  path: string,
  purged: readonly PurgedFiles[],
  survivors: readonly SessionFiles[],
): Promise<void> {
  // A running CLI may write back entries that the file lacks now.
  const mayReturn = await mayRunInteractively(store);
  const history = await readLinkedJson(path);
  if ((await isThere(path)) && !Array.isArray(valueAt(history, KEY))) {
    for (const session of purged)
      session.leave(path, 'It may keep the prompts, and is not in a form that is known.');
    return;
  }
  const entries = listAt(history, KEY).filter((entry) => typeof entry === 'string');
  if (entries.length === 0 && !mayReturn) return;
  const claims = new Map<Purged, string[]>();
  for (const session of purged) {
    const typed = await typedIn(session);
    const present = entries.filter((entry) => isAmong(entry, typed));
    const claimed = mayReturn ? [...present, ...typed] : present;
    if (claimed.length > 0) claims.set(session, claimed);
  }
  const outputs = purged.flatMap(({ sharedFiles }) => sharedFiles.map((file) => basename(file)));
  const candidates = [...claims.values()].flat();
  const typedByOthers = await typedByAny(survivors, candidates, notingReader(outputs));
  for (const [session, claimed] of claims) {
    const present = new Set(claimed.filter((text) => entries.includes(text)));
    const own = claimPrompts(session, path, claimed, typedByOthers, (text) => present.has(text));
    if (own.length > 0)
      session.remove({ kind: 'entries', path, at: [KEY], where: { '#$value': own } });
    if (hasUnmatchedCommand(entries, present))
      session.leave(path, 'It keeps slash commands that may have been typed in the session.');
  }
}

/** A session's prompts, its `!` commands, and its name. */
async function typedIn(
  { events, workspace, indexed }: SessionFiles,
  read: ChunkReader = readChunks,
): Promise<Set<string>> {
  const { prompts = [], names = [] } = (await indexed?.()) ?? {};
  const typed = new Set(prompts.map((prompt) => prompt.trim()));
  for await (const event of events === undefined ? [] : recordsIn(read(events), 'user')) {
    const command =
      event.type === 'tool.user_requested' && textAt(event, 'data', 'arguments', 'command');
    const text = command ? `!${command}` : promptOf(event);
    if (text) typed.add(text.trim());
  }
  const stats = workspace === undefined ? undefined : await entryAt(workspace);
  if (workspace !== undefined && stats?.isFile()) {
    const { name } = await readWorkspace(workspace, stats.size);
    if (name) names.push(name);
  }
  for (const name of names) typed.add(`/rename ${name}`).add(`/fork ${name}`);
  return typed;
}

/** The forms in which `typedIn` may know an entry: a command's argument can become a prompt. */
function spellingsOf(entry: string): string[] {
  const text = entry.trim().replace(/^!\s+/, '!');
  const argument = WITH_ARGUMENT.exec(text)?.[1];
  if (argument === undefined) return [text];
  return [text, /^\/(?:session )?rename\s/.test(text) ? `/rename ${argument}` : argument];
}

function isAmong(entry: string, typed: ReadonlySet<string>): boolean {
  return spellingsOf(entry).some((text) => typed.has(text));
}

async function typedByAny(
  sessions: readonly SessionFiles[],
  candidates: readonly string[],
  read: ChunkReader,
): Promise<Set<string>> {
  if (candidates.length === 0) return new Set();
  const keys = new Set(candidates.flatMap(spellingsOf));
  const typed = new Set<string>();
  // Parsing each session's YAML is slow, and only gives its name.
  const needsNames = [...keys].some((key) => /^\/(?:rename|fork) /.test(key));
  for (const session of sessions) {
    const files = needsNames ? session : { ...session, workspace: undefined };
    for (const text of await typedIn(files, read)) if (keys.has(text)) typed.add(text);
  }
  return new Set(candidates.filter((entry) => isAmong(entry, typed)));
}

/** A command with text, such as an earlier `/rename`, that was typed right after an own entry. */
function hasUnmatchedCommand(newestFirst: readonly string[], own: ReadonlySet<string>): boolean {
  let inSession = false;
  for (const entry of newestFirst.toReversed()) {
    if (own.has(entry)) inSession = true;
    else if (!entry.startsWith('/') || /^\/(?:exit|quit|new|clear|resume)\b/.test(entry))
      inSession = false;
    else if (inSession && WITH_ARGUMENT.test(entry)) return true;
  }
  return false;
}
