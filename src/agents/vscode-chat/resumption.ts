import path from 'node:path';
import type { Resumption } from '../../model/message';
import { abbreviateHome } from '../../system/environment';
import { ownFolderTest } from './activity';
import type { Chat } from './list';
import { resourceOf } from './resource';

/** A window loads chats from its own folder alone, and shows any other id as a blank chat. */
export function resume({ sessionId, files, cwd, store: { env, folder: user } }: Chat): Resumption {
  if (files.map((file) => path.dirname(file)).some(ownFolderTest(env)))
    return { resource: resourceOf(sessionId) };
  const editor = `the editor that keeps its data in ${abbreviateHome(env, path.dirname(user))}`;
  const place = cwd === null ? 'the window that it was started in' : abbreviateHome(env, cwd);
  return {
    advice: `A chat opens only in its own workspace. Open ${place} in ${editor}, and resume it there.`,
  };
}
