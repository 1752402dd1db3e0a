import fs from 'node:fs';
import path from 'node:path';
import type { Remaining } from '../../model/result';
import { unique } from '../../system/collections';
import { registryHome } from '../../system/environment';
import { filesIn } from '../../system/files';
import type { JsonObject } from '../../system/json';
import { LONGEST_SCAN, readChunks, recordsIn, upToScanLimit } from '../../system/lines';
import { known, valueOf, yes, type Known } from '../../system/look';
import { isBelow, isNetworkPath, realPathOrSame } from '../../system/paths';
import { lookAtPath } from '../../system/presence';
import type { Purged, Store } from './description';
import { sharedFile } from './footprints';
import { namesMentionedIn } from './mentions';
import { isThere, leaveAll } from './side-places';

// Files that lie directly in the temp folder, and that only a transcript ties to a session.

export interface TempFileKind {
  /** The name of each such file holds this text or, for `TempFiles.below`, its path does. */
  marker: string;
  /** The paths that a record gives as the session's own. They are not to be trusted. */
  namedBy(record: JsonObject): string[];
}

/** It joins the boundary only where the agent has been used, and never if it contains the trash. */
export function tempFolderOf({ env, folder }: Store): string | undefined {
  if (!fs.existsSync(folder)) return undefined;
  const temp = realPathOrSame(env.tmpdir);
  const homes = [env.home, registryHome(env)].flatMap((home) => [home, realPathOrSame(home)]);
  const holdsHome = homes.some(
    (home) => home === temp || isBelow(temp, home) || isBelow(env.tmpdir, home),
  );
  return holdsHome ? undefined : env.tmpdir;
}

/** The files of one kind that are in our temp folder now. */
export class TempFiles {
  private constructor(
    private readonly kind: TempFileKind,
    private readonly folder: string,
    private readonly byName: Known<ReadonlyMap<string, string>>,
    private readonly nameOf = (file: string): string => path.basename(file),
  ) {}

  static async find(store: Store, kind: TempFileKind): Promise<TempFiles> {
    const temp = tempFolderOf(store);
    const byName = await known(async () => {
      const files = temp !== undefined && (await isThere(temp)) ? await filesIn(temp) : [];
      const named = files.map((file) => [path.basename(file), file] as const);
      return new Map(named.filter(([name]) => name.includes(kind.marker)));
    });
    return new TempFiles(kind, store.env.tmpdir, byName);
  }

  /** For a temp folder of the agent's own, with subfolders. The kind gives paths relative to it. */
  static below(folder: string, files: readonly string[], kind: TempFileKind): TempFiles {
    const byName = new Map(files.map((file) => [path.relative(folder, file), file]));
    return new TempFiles(kind, folder, yes(byName), (file) => path.join(...file.split(/[\\/]/)));
  }

  /**
   * Those that JSONL transcripts name. While there are none, none is read. A temp folder that
   * cannot be listed is an error only for a transcript that names a file.
   */
  async ownedBy(...transcripts: string[]): Promise<string[]> {
    const paths: string[] = [];
    for (const each of this.areNone ? [] : transcripts) paths.push(...(await this.pathsIn(each)));
    return unique(paths.flatMap((file) => valueOf(this.byName).get(this.nameOf(file)) ?? []));
  }

  /** For `Footprint.left`: names the temp folder if not all of a transcript can be searched. */
  async unsearchedFor(transcript: string): Promise<Remaining[]> {
    if (this.areNone) return [];
    const found = await lookAtPath(transcript);
    if (found.is === 'no' || (found.is === 'yes' && found.value.size <= LONGEST_SCAN)) return [];
    const why = "It may hold the session's tool output: not all of its transcript was read.";
    return [{ path: this.folder, why }];
  }

  /** For a purge: the files that the delete did not see go too or, in another temp folder, are named. */
  async traceUnseen(session: Purged, transcript: string | undefined): Promise<void> {
    if (transcript === undefined) return;
    leaveAll([session], await this.unsearchedFor(transcript));
    for (const file of await this.pathsIn(transcript)) {
      const ours = valueOf(this.byName).get(this.nameOf(file));
      if (ours === undefined) {
        const isLocal = path.isAbsolute(file) && !isNetworkPath(file);
        if (isLocal && (await lookAtPath(file)).is !== 'no')
          session.leave(file, 'Its tool output, in a temp folder from which nothing is removed.');
      } else if (!session.sharedFiles.includes(ours)) session.remove(sharedFile(ours));
    }
  }

  private get areNone(): boolean {
    return this.byName.is === 'yes' && this.byName.value.size === 0;
  }

  private async pathsIn(transcript: string): Promise<string[]> {
    const paths = new Set<string>();
    for await (const record of recordsIn(upToScanLimit(readChunks(transcript)), this.kind.marker))
      for (const file of this.kind.namedBy(record)) paths.add(file);
    return [...paths];
  }
}

/**
 * For `shareFiles`: those of the files whose name any of the transcripts holds, as a fork's does.
 * Throws if one cannot be read while a file is still in question.
 */
export async function filesMentionedIn(
  transcripts: readonly string[],
  files: readonly string[],
): Promise<Set<string>> {
  const unused = new Set(files.map((file) => path.basename(file)));
  for (const transcript of transcripts) {
    if (unused.size === 0 || !(await isThere(transcript))) continue;
    for (const name of await namesMentionedIn(transcript, [...unused])) unused.delete(name);
  }
  return new Set(files.filter((file) => !unused.has(path.basename(file))));
}
