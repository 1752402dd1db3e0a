import path from 'node:path';
import type { Part } from '../../model/part';
import { groupBy, memoize, once, unique } from '../../system/collections';
import { readJson } from '../../system/files';
import { listAt, objectAt, parseObject, textAt } from '../../system/json';
import { known } from '../../system/look';
import { siftText } from '../../system/sift';
import { ownFile, sharedFile } from '../kit/footprints';
import { Scan } from '../kit/scan';
import { assertVisible } from '../kit/side-places';
import { pasteIndexOf, pastesOf } from './places';
import { findRollouts } from './rollout-files';
import { visibleEntries } from './visible';

// The desktop app keeps a long paste or an upload in `attachments/<name>/`, and the prompt has only
// its path. Whoever has a copy of that prompt needs the folder too.

const MARKER = 'attachments';
const PASTE_PATH = /attachments[\\/]+([\w-]+)/g;

export function pasteNamesIn(text: string): string[] {
  return Array.from(text.matchAll(PASTE_PATH), ([, name]) => name as string);
}

interface Mentions {
  /** In what the person sent. A tool that lists the folder does not make its pastes the thread's. */
  sent: string[];
  /** Anywhere, even in a damaged line. */
  all: string[];
}

export async function mentionsIn(rollout: string): Promise<Mentions> {
  await assertVisible(rollout);
  const [sent, all] = [new Set<string>(), new Set<string>()];
  for await (const text of siftText(rollout, (bytes) => bytes.includes(MARKER))) {
    for (const line of text.split('\n')) {
      const names = pasteNamesIn(line);
      const isOwn = names.length > 0 && isSent(parseObject(line)?.payload);
      for (const name of names) all.add(name);
      for (const name of isOwn ? names : []) sent.add(name);
    }
  }
  return { sent: [...sent], all: [...all] };
}

export function isSent(payload: unknown): boolean {
  return (
    ['user_message', 'thread_goal_updated'].includes(textAt(payload, 'type') ?? '') ||
    textAt(payload, 'item', 'type') === 'UserMessage' ||
    textAt(payload, 'role') === 'user'
  );
}

/** The threads that mention each paste, by its name. Throws unless every rollout could be read. */
async function readUsers(
  stores: readonly string[],
  mentionsOf = mentionsIn,
): Promise<Map<string, string[]>> {
  const users = new Map<string, string[]>();
  for (const store of unique(stores)) {
    const scan = new Scan();
    const { rollouts } = await findRollouts(store, scan);
    if (scan.gaps[0]) throw new Error(scan.gaps[0].reason);
    for (const { path: file, threadId } of rollouts) {
      for (const name of (await mentionsOf(file)).all)
        users.set(name, [...(users.get(name) ?? []), threadId]);
    }
  }
  return users;
}

/** The pastes of one store, for one batch. No rollout is read while it has none, or read twice. */
export class Pastes {
  private readonly mentionsOf = memoize(mentionsIn);
  private readonly users = once(() => known(() => readUsers(this.stores, this.mentionsOf)));
  private readonly entryFinder = once(async () =>
    pasteEntryFinder(this.store, await readJson(pasteIndexOf(this.store))),
  );

  private constructor(
    private readonly store: string,
    private readonly stores: readonly string[],
    private readonly names: ReadonlySet<string>,
  ) {}

  /** The threads of `others` may use them too. */
  static async find(store: string, others: readonly string[]): Promise<Pastes> {
    const folders = (await visibleEntries(pastesOf(store))).filter((entry) => !entry.isFile());
    return new Pastes(store, [store, ...others], new Set(folders.map(({ name }) => name)));
  }

  get exist(): boolean {
    return this.names.size > 0;
  }

  async sentIn(rollouts: readonly string[]): Promise<string[]> {
    const names: string[] = [];
    for (const file of this.exist ? rollouts : [])
      names.push(...(await this.mentionsOf(file)).sent);
    return names;
  }

  /** A paste moves unless a thread that stays mentions it, or may. */
  async parts(names: readonly string[], stays: (threadId: string) => boolean): Promise<Part[]> {
    const [own, shared]: [string[], string[]] = [[], []];
    for (const name of unique(names).filter((each) => this.names.has(each))) {
      const users = await this.users();
      const isShared = users.is === 'unknown' || users.value.get(name)?.some(stays);
      (isShared ? shared : own).push(path.join(pastesOf(this.store), name));
    }
    return [
      // The restore of a session that shared it may have put a copy back first.
      ...own.map((folder) => ({ ...ownFile(folder), yielding: true })),
      ...shared.map(sharedFile),
      ...(own.length > 0 ? (await this.entryFinder())(own) : []),
    ];
  }
}

type EntryFinder = (folders: readonly string[]) => Part[];

/** The app's index lists each paste by its path, with the start of its text. */
export function pasteEntryFinder(store: string, index: unknown): EntryFinder {
  const entries = (list: string, field: string, paths: readonly unknown[]): EntryFinder => {
    const named = paths
      .map(String)
      .flatMap((file) => pasteNamesIn(file).map((name) => ({ name, file })));
    const byName = groupBy(named, ({ name }) => name);
    return (folders) => {
      const own = folders.flatMap((folder) => byName.get(path.basename(folder)) ?? []);
      const where = { [field]: unique(own.map(({ file }) => file)) };
      return own.length > 0
        ? [{ kind: 'entries', path: pasteIndexOf(store), at: [list], where }]
        : [];
    };
  };
  const lists = [
    entries('attachmentPaths', '$value', listAt(index, 'attachmentPaths')),
    entries('textExcerptsByPath', '$key', Object.keys(objectAt(index, 'textExcerptsByPath'))),
  ];
  return (folders) => lists.flatMap((entriesOf) => entriesOf(folders));
}

/** For `shareFiles`. A paste's own store is searched even if nothing configures it now. */
export async function pastesInUse(
  pastes: readonly string[],
  stores: readonly string[],
): Promise<Set<string>> {
  const own = pastes.map((paste) => path.dirname(path.dirname(paste)));
  const users = await readUsers([...stores, ...own]);
  return new Set(pastes.filter((paste) => users.has(path.basename(paste))));
}
