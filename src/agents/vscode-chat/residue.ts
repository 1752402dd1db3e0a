import path from 'node:path';
import type { Residue, Survivors, TrashedSession } from '../../core/agent';
import type { Remaining } from '../../core/results';
import { groupBy, memoize, unique } from '../../system/collections';
import { exists } from '../../system/files';
import { wordsIn } from '../../system/lines';
import { attributePrompts } from '../prompts';
import { remainingInUnknownTables } from '../unknown-tables';
import { readPrompts } from './chat-file';
import type { Chat } from './list';
import type { WhyOpen } from './openness';
import { savedTexts, SESSION_STORE_TABLES } from '../session-store';
import { remainingOutOfReach } from './out-of-reach';
import { isChatFile, scopeOf, userOf, workspacesOf } from './places';
import { remainingInRequestIndex, rowsPart, sessionStoreOf } from './session-store';
import { scopesWithEdits } from './side-files';
import { backupOf, historiesIn, inputParts, recordParts, stateOf } from './state';

const IMAGES = 'vscode-chat-images';

/** A chat's files where they can be read now, and the scopes whose state may know it. */
interface Whereabouts {
  files: string[];
  scopes: string[];
}

export async function residueOf(
  purged: readonly TrashedSession[],
  survivors: Survivors<Chat>,
  whyOpen: WhyOpen,
): Promise<Residue[]> {
  const others = [
    ...survivors.live.map(({ files }) => ({ files, scopes: files.map(scopeOfFile) })),
    ...(await survivors.trashed()).map(whereaboutsOf),
  ];
  const othersIn = groupBy(
    others.flatMap(({ files, scopes }) => unique(scopes).map((scope) => ({ scope, files }))),
    ({ scope }) => scope,
  );
  const typedIn = memoize((scope: string) =>
    promptsIn((othersIn.get(scope) ?? []).flatMap(({ files }) => files)),
  );
  const statesOf = memoize(async (scope: string) => {
    const [state, backup] = [stateOf(scope), backupOf(scope)];
    const hasState = await exists(state);
    // Closing a workspace writes its backup.
    const hasBackup = (await exists(backup)) || (hasState && (await whyOpen(scope)) !== undefined);
    const files = [...(hasState ? [state] : []), ...(hasBackup ? [backup] : [])];
    return files.map((file) => ({ file, histories: historiesIn(file) }));
  });
  const outOfReach = memoize(remainingOutOfReach);
  const inStore = memoize((store: string) => remainingInStore(store, purged));

  const residues: Residue[] = [];
  for (const session of purged) {
    const { parts, remaining }: Residue = { parts: [], remaining: [] };
    const { files, scopes } = whereaboutsOf(session);
    const home = scopeOfFile(session.location);
    const store = sessionStoreOf(userOf(home));
    const isLeftovers = files.length === 0;
    const typed = isLeftovers
      ? new Set(await savedTexts(session, store, 'turns', 'user_message'))
      : await promptsIn(files);
    for (const scope of scopes) {
      for (const { file, histories } of await statesOf(scope)) {
        if (histories === 'damaged') {
          remaining.push({ path: file, why: 'It is damaged, and may hold the title and prompts.' });
          continue;
        }
        // An empty window's input history also holds what the other empty-window chats typed.
        const spared = othersIn.has(scope) ? scope : home;
        const { own, shared } = attributePrompts(typed, await typedIn(spared));
        parts.push(...recordParts(file, session.sessionId), ...inputParts(file, histories, own));
        if (shared && histories.length > 0) {
          const why = 'Its input history keeps the prompts that another chat typed too.';
          remaining.push({ path: file, why });
        } else if (isLeftovers && typed.size === 0 && histories.length > 0) {
          const why =
            'Its input history may keep the prompts, which nothing ties to the chat any more.';
          remaining.push({ path: file, why });
        }
      }
      remaining.push(...(await outOfReach(scope)));
    }
    if (await exists(store)) {
      parts.push(rowsPart(store, session.sessionId));
      remaining.push(...inStore(store)(session.sessionId));
    }
    remaining.push(...(await remainingImages(userOf(home), files)));
    residues.push({ parts, remaining });
  }
  return residues;
}

function scopeOfFile(file: string): string {
  return scopeOf(path.dirname(file));
}

function whereaboutsOf(session: TrashedSession): Whereabouts {
  const owned = session.parts.filter(({ kind }) => kind === 'owned').map((part) => part.path);
  const chats = owned.filter(isChatFile);
  return {
    files: chats.flatMap((file) => session.locate(file) ?? []),
    scopes: unique([...[session.location, ...chats].map(scopeOfFile), ...scopesWithEdits(owned)]),
  };
}

async function promptsIn(files: readonly string[]): Promise<Set<string>> {
  const prompts = new Set<string>();
  for (const file of files) {
    for (const prompt of await readPrompts(file)) prompts.add(prompt).add(prompt.trim());
  }
  prompts.delete('');
  return prompts;
}

/** Asks about the whole batch first, since unknown tables seldom hold any of it. */
function remainingInStore(
  store: string,
  purged: readonly TrashedSession[],
): (sessionId: string) => Remaining[] {
  const inUnknown = (ids: string[]): Remaining[] =>
    remainingInUnknownTables(store, SESSION_STORE_TABLES, ids);
  const anyUnknown = inUnknown(purged.map(({ sessionId }) => sessionId)).length > 0;
  const unattributed = remainingInRequestIndex(store);
  return (sessionId) => [...(anyUnknown ? inUnknown([sessionId]) : []), ...unattributed];
}

async function remainingImages(user: string, files: readonly string[]): Promise<Remaining[]> {
  const folder = path.join(workspacesOf(user), IMAGES);
  if (!(await exists(folder))) return [];
  for (const file of files) {
    if ((await wordsIn(file, [IMAGES])).size > 0) {
      const why = 'It may hold images pasted into the chat. VS Code drops them after 7 days.';
      return [{ path: folder, why }];
    }
  }
  return [];
}
