import fs from 'node:fs';
import path from 'node:path';
import { registryHome } from '../../system/environment';
import { exists, filesIn } from '../../system/files';
import type { JsonObject } from '../../system/json';
import { readChunks, recordsIn, upToScanLimit, wordsIn } from '../../system/lines';
import { isBelow, realPathOrSame } from '../../system/paths';
import type { Purged, Store } from './description';

// Files that lie directly in the temp folder, and that only a transcript ties to a session.

export interface TempFileKind {
  /** The name of each such file holds this text. */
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
    private readonly byName: ReadonlyMap<string, string>,
  ) {}

  static async find(store: Store, kind: TempFileKind): Promise<TempFiles> {
    const temp = tempFolderOf(store);
    const files = temp === undefined ? [] : await filesIn(temp).catch(() => []);
    const named = files.map((file) => [path.basename(file), file] as const);
    return new TempFiles(kind, new Map(named.filter(([name]) => name.includes(kind.marker))));
  }

  /** Those that a JSONL transcript names. While there are none, it is not read. */
  async ownedBy(transcript: string): Promise<string[]> {
    const paths = this.byName.size > 0 ? await this.pathsIn(transcript) : [];
    return paths.flatMap((file) => this.byName.get(path.basename(file)) ?? []);
  }

  /** Names the files of a purged session whose agent had another temp folder than ours. */
  async leaveThoseElsewhere(session: Purged, transcript: string | undefined): Promise<void> {
    for (const file of transcript === undefined ? [] : await this.pathsIn(transcript)) {
      if (this.byName.has(path.basename(file)) || !path.isAbsolute(file)) continue;
      // Looking at a network share would connect to a host that the transcript names.
      if (!/^[\\/]{2}/.test(file) && (await exists(file).catch(() => false)))
        session.leave(file, 'Its tool output, in a temp folder from which nothing is removed.');
    }
  }

  private async pathsIn(transcript: string): Promise<string[]> {
    const paths = new Set<string>();
    for await (const record of recordsIn(upToScanLimit(readChunks(transcript)), this.kind.marker))
      for (const file of this.kind.namedBy(record)) paths.add(file);
    return [...paths];
  }
}

/** For `shareFiles`: those of the files whose name any of the transcripts holds, as a fork's does. */
export async function filesMentionedIn(
  transcripts: readonly string[],
  files: readonly string[],
): Promise<Set<string>> {
  const unused = new Set(files.map((file) => path.basename(file)));
  for (const transcript of transcripts)
    for (const name of await wordsIn(transcript, [...unused])) unused.delete(name);
  return new Set(files.filter((file) => !unused.has(path.basename(file))));
}
