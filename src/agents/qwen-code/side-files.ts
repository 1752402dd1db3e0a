import path from 'node:path';
import type { Source } from '../../model/message';
import { filesIn } from '../../system/files';
import { fileAside } from '../kit/asides';
import type { Aside, LeftoversDescription } from '../kit/description';
import { saidInLog, savedPrompts } from '../kit/prompt-log';
import { projectFolders } from '../kit/scan';
import { idsInNames, SideIndex } from '../kit/side-index';
import { foldersOrLinksIn } from '../kit/side-places';
import { oncePerStore } from '../kit/stores';
import { Unseen } from '../kit/unseen';
import { everyTranscript, type QwenSession } from './list';
import { messagesIn } from './messages';
import { below, CHATS, projectsOf, storeOf, TRANSCRIPT, type QwenStore } from './places';

/** Long output and pasted images, by their path in `tmp`. */
export const LOOSE = String.raw`[\da-f]{64}[\\/]+(?:[\w.-]+\.output|tool-results[\\/]+[\w.-]+\.txt)|clipboard[\\/]+clipboard-[\w-]+\.\w+`;
/** A path that a tool has merely printed, as in a folder's listing, may be another session's. */
const AFTER_OWN = String.raw`(?<=(?:saved to: |"outputFiles":\["|@)(?:[^"@\\]|\\\\){0,999})`;
const OWN = new RegExp(`(?=${LOOSE})${AFTER_OWN}(?:${LOOSE})`, 'g');

export const tempFoldersOf = (store: string): Promise<string[]> =>
  foldersOrLinksIn(path.join(store, 'tmp'));

/** Of every project, since `/cd` takes a transcript along and leaves the rest. */
export async function readSideFiles(store: QwenStore): Promise<SideIndex> {
  const [root, unseen] = [path.join(store.folder, 'tmp'), new Unseen()];
  const logs = (await unseen.attempt(root, () => tempFoldersOf(store.folder))) ?? [];
  const named = [
    ...below(await projectFolders(projectsOf(store)), ...CHATS, 'subagents', 'monitors'),
    ...below(logs, 'background-shells', 'attachments'),
    ...below([store.folder], 'todos', 'debug'),
  ];
  const common = below([store.home], 'file-history', 'plans');
  const kind = { marker: 'tmp', namedBy: (each: object) => JSON.stringify(each).match(OWN) ?? [] };
  const folders = below(logs, '.', 'tool-results');
  const temp = { root, folders, name: /\.(?:output|txt)$|^clipboard-/, kind };
  return SideIndex.read({ named, common, transcript: TRANSCRIPT, logs, temp }, unseen);
}

export const sideFilesForReading = oncePerStore(readSideFiles);

export async function subagentsIn(
  own: readonly string[],
  source?: Source,
): Promise<Map<string, string>> {
  const folders = own.filter((each) => path.basename(path.dirname(each)) === 'subagents');
  const lists = await Promise.all(folders.map((each) => filesIn(source?.locate(each) ?? each)));
  const files = lists.flat().filter((file) => file.endsWith('.jsonl'));
  return new Map(
    files.sort().map((at) => [path.basename(at, '.jsonl').replace(/^agent-/, ''), at]),
  );
}

export async function* asides(source: Source<QwenSession>): AsyncGenerator<Aside> {
  const { live, trashed, sessionId, location } = source;
  const side = live && (await sideFilesForReading(live.store));
  const subagents = await subagentsIn(trashed?.ownFiles ?? side?.filesOf(sessionId) ?? [], source);
  for (const [subagent, file] of subagents) {
    // Its id is its type, and then the id of the call that began it. Either may hold a hyphen.
    const ids = [...subagent.matchAll(/-/g)].map(({ index }) => subagent.slice(index + 1));
    yield { subagent, ids, messages: () => messagesIn(source, file) };
  }
  const loose = trashed?.sharedFiles ?? (await side?.temp.ownedBy(location, ...subagents.values()));
  for (const file of loose ?? []) yield fileAside(file, source);
}

/** Qwen's own delete leaves a session's subagents, its tasks and the record of its last process. */
export const leftovers: LeftoversDescription<QwenSession> = {
  candidates: async (store) =>
    (await readSideFiles(store)).candidates(store, (id) =>
      path.join(projectsOf(store), '-', 'chats', `${id}.jsonl`),
    ),
  existingIds: (store) => idsInNames(projectsOf(store), () => everyTranscript(store)),
  async *prompts({ live, trashed, sessionId, location }) {
    if (live) yield* saidInLog((await sideFilesForReading(live.store)).promptsOf(sessionId));
    else yield* saidInLog(await savedPrompts(trashed, await tempFoldersOf(storeOf(location))));
  },
};
