import path from 'node:path';
import { exists } from '../../system/files';
import { known } from '../../system/look';
import { namesBelow } from '../../system/moved-paths';
import { projectKey, projectName, realPathOrSame } from '../../system/paths';
import { readCatalog, topLevel } from '../catalog/catalog';
import type { LiveEntry } from '../catalog/entry';
import { newestFirst } from '../catalog/select';
import type { Context } from '../context';
import { siftMessages } from '../read/messages';

export interface LikenessRequest {
  /** A project's folder that is gone. */
  from: string;
  candidates: string[];
}

export interface Likeness {
  folder: string;
  /** Why it looks like the same project. */
  reason: string;
}

const READ = { sessions: 3, messages: 2000, files: 40 };

/** Those of the candidates that look like a project under its new name. */
export async function findLikenesses(
  context: Context,
  { from, candidates }: LikenessRequest,
): Promise<Likeness[]> {
  const live = newestFirst(topLevel(await readCatalog(context)));
  const within = (folder: string): LiveEntry[] =>
    live.filter(({ session }) => namesBelow(folder, session.cwd ?? ''));
  const own = within(from);
  const files = await filesUsedIn(context, own.slice(0, READ.sessions), from);
  const likenesses: Likeness[] = [];
  for (const folder of candidates) {
    const real = realPathOrSame(folder);
    let found = 0;
    for (const file of files) if (await exists(path.join(real, file)).catch(() => false)) found++;
    const lastUse = own[0]?.session.updatedAt ?? '';
    const reasons = {
      'A session was resumed there': own.some(({ stored }) =>
        stored.usedIn?.some((each) => namesBelow(real, each)),
      ),
      'It has the files that the sessions used': found * 2 > files.length,
      'It has the same name': projectName(from) === projectName(real),
      // A project that was in use alongside the old one is another.
      'It stands where the old folder stood':
        files.length === 0 &&
        projectKey(path.dirname(from)) === projectKey(path.dirname(real)) &&
        within(real).every(({ session }) => session.updatedAt > lastUse),
    };
    const reason = Object.entries(reasons).find(([, holds]) => holds)?.[0];
    if (reason) likenesses.push({ folder, reason });
  }
  return likenesses;
}

/** The paths below a folder that tool calls name, relative to it. */
async function filesUsedIn(
  context: Context,
  entries: readonly LiveEntry[],
  folder: string,
): Promise<string[]> {
  const name = projectName(folder).replace(/[^\w]/g, '\\$&');
  const pattern = new RegExp(String.raw`[\\/]${name}((?:[\\/]+\w[\w.-]*)+)`, 'g');
  const files = new Set<string>();
  for (const entry of entries) {
    await known(async () => {
      let left = READ.messages;
      for await (const { role, text } of siftMessages(context, entry)) {
        for (const [, file = ''] of role === 'tool-call' ? text.matchAll(pattern) : [])
          files.add(file.replace(/[\\/]+/g, '/'));
        if (--left === 0 || files.size >= READ.files) return;
      }
    });
  }
  return [...files].slice(0, READ.files);
}
