import path from 'node:path';
import type { Part } from '../../model/part';
import { groupBy, unique } from '../../system/collections';
import { timeAt } from '../../system/json';
import { known, type Look } from '../../system/look';
import { lookAtPath } from '../../system/presence';
import type { Batch, FoundFootprint, SessionIn, Store } from './description';
import { ownFile, sharedFile } from './footprints';
import { isUuid, uuidsIn } from './ids';
import { blankSession } from './leftovers';
import {
  hasWords,
  promptLogOf,
  promptLogPart,
  soundPromptLogs,
  type LoggedPrompt,
} from './prompt-log';
import { assertUnshared, entriesSeenIn, holdsMoreThan, unseenAmong } from './side-places';
import { TempFiles, type TempFileKind } from './temp-files';
import { assertAllSeen, Unseen } from './unseen';

/** Where a store keeps more of its sessions, whose ids are UUIDs. None of the folders need exist. */
export interface SideLayout {
  /** The folders whose entries have a session's id in their name. */
  named: string[];
  /** As `named`, but the transcript may be in a store that is not known. They prove no leftovers. */
  common: string[];
  /** The names in those folders that are transcripts. */
  transcript: RegExp;
  /** The folders with a prompt log. */
  logs: string[];
  /** The files that only a transcript ties to a session: those in `folders` whose name fits. */
  temp: { root: string; folders: string[]; name: RegExp; kind: TempFileKind };
}

/** What a store has of each session besides its transcript. Each place is read once. */
export class SideIndex {
  private constructor(
    private readonly layout: SideLayout,
    private readonly files: ReadonlyMap<string | undefined, string[]>,
    private readonly prompts: ReadonlyMap<string, (LoggedPrompt & { folder: string })[]>,
    readonly temp: TempFiles,
    private readonly unseen: Unseen,
  ) {}

  /** A place that cannot be read hides no other. A footprint names it, and a verdict fails. */
  static async read(layout: SideLayout, unseen = new Unseen()): Promise<SideIndex> {
    const { named, common, transcript, logs, temp } = layout;
    const files = await pathsIn([...named, ...common], (name) => !transcript.test(name), unseen);
    const loose = await pathsIn(temp.folders, (name) => temp.name.test(name), unseen);
    const prompts = [];
    for (const folder of logs) {
      const log = await unseen.attempt(promptLogOf(folder), () => soundPromptLogs([folder]));
      prompts.push((log ?? []).map((entry) => ({ ...entry, folder })));
    }
    return new SideIndex(
      layout,
      groupBy(files, (file) => uuidsIn(path.basename(file))[0]),
      groupBy(prompts.flat(), ({ sessionId }) => sessionId),
      TempFiles.below(temp.root, loose, temp.kind),
      unseen,
    );
  }

  filesOf(sessionId: string): string[] {
    return this.files.get(sessionId) ?? [];
  }

  promptsOf(sessionId: string): LoggedPrompt[] {
    return this.prompts.get(sessionId) ?? [];
  }

  /** Builds a function for one batch. `subagentsIn` gives the transcripts among a session's files, by id. */
  footprints<S extends SessionIn>(
    { live, stays }: Batch<S>,
    subagentsIn: (files: readonly string[]) => Promise<Map<string, string>>,
  ): (session: S) => Promise<FoundFootprint> {
    const namesakes = groupBy(live, ({ sessionId }) => sessionId);
    return async ({ sessionId, location, store }) => {
      // Of two transcripts with one id, the last to go takes what they have in common.
      const staying = (namesakes.get(sessionId) ?? []).filter(stays);
      const isShared = (folder: string): boolean =>
        folder !== path.dirname(location) && staying.some((other) => other.store === store);
      const own = this.filesOf(sessionId).filter((file) => !isShared(path.dirname(file)));
      const logs = unique(this.prompts.get(sessionId)?.map(({ folder }) => folder) ?? []);
      const subagents = await subagentsIn(own);
      const parts: Part[] = [
        ...own.map(ownFile),
        ...logs.flatMap((at) =>
          isShared(at) ? [] : promptLogPart(at, { sessionId: [sessionId] }),
        ),
        ...(await this.temp.ownedBy(location, ...subagents.values())).map(sharedFile),
      ];
      const unsearched = await this.temp.unsearchedFor(location);
      const left = [...this.unseen.places, ...(await unseenAmong(own)), ...unsearched];
      return { main: ownFile(location), parts, subagents: [...subagents.keys()], left };
    };
  }

  /** Whether a session has a logged prompt, or anything in a file whose path is not `usual`. */
  async holdsWork(sessionId: string, usual: RegExp): Promise<boolean> {
    assertAllSeen(this.unseen.places);
    for (const file of this.filesOf(sessionId))
      if (!usual.test(file) && (await holdsMoreThan(file))) return true;
    return this.promptsOf(sessionId).some(hasWords);
  }

  /** For `LeftoversDescription`. */
  async candidates<St extends Store>(
    store: St,
    locationOf: (sessionId: string) => string,
  ): Promise<SessionIn<St>[]> {
    const { named, common, logs, temp } = this.layout;
    assertAllSeen(this.unseen.places);
    await assertUnshared(...named, temp.root, ...logs, ...logs.map(promptLogOf));
    const isProof = (file: string): boolean => !common.includes(path.dirname(file));
    const owners = [...this.files].flatMap(([id, own]) => (own.some(isProof) ? [id] : []));
    return unique([...owners, ...this.prompts.keys()])
      .filter(isUuid)
      .map((id) => {
        const typed = this.promptsOf(id).filter(hasWords);
        return {
          ...blankSession(store, id, locationOf(id)),
          title: typed[0]?.message,
          updatedAt: timeAt(this.promptsOf(id).at(-1), 'timestamp') ?? 0,
          holdsPrompts: typed.length > 0,
        };
      });
  }
}

/** For `existingIds`: the ids in the names of the transcripts, if the folder that has them is there. */
export async function idsInNames(
  folder: string,
  transcripts: () => Promise<string[]>,
): Promise<Look<string[]>> {
  const found = await lookAtPath(folder);
  if (found.is !== 'yes') return found;
  return known(async () => (await transcripts()).flatMap((file) => uuidsIn(path.basename(file))));
}

async function pathsIn(
  folders: readonly string[],
  fits: (name: string) => boolean,
  unseen: Unseen,
): Promise<string[]> {
  const lists: string[][] = [];
  for (const folder of folders) {
    const entries = (await unseen.attempt(folder, () => entriesSeenIn(folder))) ?? [];
    lists.push(entries.flatMap(({ name }) => (fits(name) ? path.join(folder, name) : [])));
  }
  return lists.flat();
}
