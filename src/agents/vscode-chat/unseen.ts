import path from 'node:path';
import type { Remaining } from '../../model/result';
import { groupBy } from '../../system/collections';
import { known } from '../../system/look';
import { entriesSeenIn, unseenAmong } from '../kit/side-places';
import { CHAT_NAME, chatFolders, linkedWorkspaces } from './list';
import { scopesOf, sideFoldersIn } from './side-files';

const NOT_FOLLOWED = 'It may hold a copy of the chat, but is a link, and is not followed.';

/**
 * Builds a function that names the places in which a chat's files would not be seen. They can be in
 * any workspace, since a change of workspace copies the chat.
 */
export async function unseenFinder(user: string): Promise<(sessionId: string) => Remaining[]> {
  const unseen = (await linkedWorkspaces(user)).map((link) => ({ path: link, why: NOT_FOLLOWED }));
  for (const scope of await scopesOf(user))
    unseen.push(...(await unseenAmong(await sideFoldersIn(scope))));
  const links: string[] = [];
  for (const folder of await chatFolders(user)) {
    const entries = await known(() => entriesSeenIn(folder));
    if (entries.is === 'unknown')
      unseen.push({ path: folder, why: `It may hold a copy of the chat, but ${entries.reason}.` });
    else {
      const linked = entries.value.filter((entry) => entry.isSymbolicLink());
      links.push(...linked.map(({ name }) => path.join(folder, name)));
    }
  }
  const linksById = groupBy(links, (link) => CHAT_NAME.exec(path.basename(link))?.[1]);
  return (sessionId) => [
    ...unseen,
    ...(linksById.get(sessionId) ?? []).map((link) => ({ path: link, why: NOT_FOLLOWED })),
  ];
}
