import assert from 'node:assert/strict';
import fs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import tar, { type Header } from 'tar-stream';
import { PROJECT as CODEX_PROJECT } from '../fixtures/codex';
import { byId, verdicts, YES } from './answers';
import { write } from './files';
import { newHome, type TestHome } from './home';
import { forAgents, type AgentSubject } from './subjects';

/** The agents whose sessions can be relinked and packed. */
export const MOVABLE = [
  'claude-code',
  'codex',
  'gemini-cli',
  'copilot-cli',
  'opencode',
  'pi',
  'continue',
  'qwen-code',
];

export function forEveryMovable(what: string, suite: (subject: AgentSubject, id: string) => void) {
  forAgents(MOVABLE, what, suite);
}

/** The folder that an agent's subject was begun in, and a new one for it. */
export function foldersOf(home: TestHome, agent: string) {
  const to = home.path('work', 'boutique');
  fs.mkdirSync(to, { recursive: true });
  return { from: agent === 'codex' ? CODEX_PROJECT : home.path('projects', 'shop'), to };
}

export const liveIn = async (home: TestHome) => (await home.registry().list()).sessions;

export async function packOf(home: TestHome, ...ids: string[]) {
  const file = newHome().path('sessions.tar.gz');
  const result = await home.registry().pack({ select: byId(...ids), to: file }, YES);
  assert.deepEqual(new Set(verdicts(result)), new Set(['packed']), JSON.stringify(result));
  return file;
}

/** What a second user gets who copies these folders of a home. */
export function copyInto(from: TestHome, to: TestHome, ...names: string[]) {
  for (const name of names.filter((each) => fs.existsSync(from.path(each))))
    fs.cpSync(from.path(name), to.path(name), { recursive: true, verbatimSymlinks: true });
}

export type Members = Map<string, Partial<Header> & { content: Buffer | string }>;

export async function membersOf(archive: string) {
  const members: Members = new Map();
  const reader = tar.extract();
  reader.end(gunzipSync(fs.readFileSync(archive)));
  for await (const entry of reader)
    members.set(entry.header.name, { type: entry.header.type, content: await buffer(entry) });
  return members;
}

export const CONTENTS = 'session-registry-pack.json';

/** An archive like this one, after `edit` has changed its members and its list. */
export async function tampered(
  archive: string,
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- a forger keeps to no type
  edit: (members: Members, contents: any) => unknown,
) {
  const members = await membersOf(archive);
  const contents = JSON.parse(String(members.get(CONTENTS)!.content));
  edit(members, contents);
  if (members.has(CONTENTS)) members.get(CONTENTS)!.content = JSON.stringify(contents);
  const writer = tar.pack();
  const bytes = buffer(writer);
  for (const [name, { content, ...header }] of members)
    if ((header.type ?? 'file') === 'file') writer.entry({ name }, content);
    else writer.entry({ ...header, name });
  writer.finalize();
  return write(newHome().path('forged.tar.gz'), gzipSync(await bytes));
}
