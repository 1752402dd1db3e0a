import path from 'node:path';
import {
  Immovable,
  type Carrying,
  type FolderMove,
  type Relinker,
  type Step,
} from '../../model/moving';
import { withMember } from '../../system/json-document';
import { isBelow } from '../../system/paths';
import { ownFile, sharedFile } from '../kit/footprints';
import { firstLineOf, movingMemory, replacingStart, type Replacement } from '../kit/moving';
import { promptLogPart } from '../kit/prompt-log';
import type { QwenSession } from './list';
import { folderNameOf, projectFolderOf, storeOf, tempNameOf, type QwenStore } from './places';
import { LOOSE } from './side-files';

/** Qwen refuses a session whose first record names another folder. */
async function firstRecordFor(file: string, id: string, cwd: string): Promise<Replacement[]> {
  const { bytes, record } = await firstLineOf(file);
  if (record?.sessionId !== id)
    throw new Immovable('Its first record is damaged. Export it instead.');
  return replacingStart(file, bytes, withMember(bytes.toString('utf8'), ['cwd'], cwd));
}

/** Where a file of the store belongs once the project `from` is at `to`. */
function follow(store: string, file: string, from: string | null, to: string | null): string {
  const [top = '', name, ...rest] = path.relative(store, file).split(path.sep);
  if (to && top === 'projects') return path.join(store, top, folderNameOf(to), ...rest);
  return to && name === tempNameOf(from ?? '')
    ? path.join(store, top, tempNameOf(to), ...rest)
    : file;
}

export const relinker = (move: FolderMove): Relinker<QwenSession> => ({
  async session({ store, sessionId, location, cwd }, { owned, entries }, to) {
    const at = (file: string): string => follow(store.folder, file, cwd, to);
    const steps: Step[] = [];
    for (const part of entries)
      steps.push({ does: 'move-entries', part, to: at(part.path), empty: '[]' });
    for (const { path: file } of owned.toReversed())
      steps.push({ does: 'move', path: file, to: at(file) });
    for (const step of await firstRecordFor(location, sessionId, to))
      steps.push({ ...step, path: at(location) });
    return { steps };
  },
  project: (moving, staying) =>
    movingMemory(move, moving, staying, folderNameOf, (at) => path.dirname(projectFolderOf(at))),
});

/** What an archive may hold. The records of a session's process and worktree are this machine's. */
const OWN =
  /^(?:projects\/[\w-]+\/(?:chats(?:\/archive)?|subagents|monitors)|tmp\/\w+\/(?:background-shells|attachments)|todos|debug|file-history|plans)\/(?:session-)?([\da-f-]{36})(?!\.runtime|\.worktree)[\w.-]*$/;

export const carrying = ({ folder, home }: QwenStore): Carrying => ({
  placeOf(file, location) {
    const root = [storeOf(location), home].find((each) => isBelow(each, file));
    return root && path.relative(root, file).replaceAll(path.sep, '/');
  },
  landings:
    () =>
    ({ sessionId, cwd }, project) => ({
      partAt(place) {
        const file = path.join(/^(?:file-history|plans)\//.test(place) ? home : folder, place);
        if (new RegExp(`^tmp/(?:${LOOSE})$`).test(place)) return sharedFile(file);
        const target = follow(folder, file, cwd, project);
        if (/^tmp\/\w+\/logs\.json$/.test(place))
          return promptLogPart(path.dirname(target), { sessionId: [sessionId] });
        return OWN.exec(place)?.[1] === sessionId ? ownFile(target) : undefined;
      },
      async adapt({ location, locate }) {
        const steps = await firstRecordFor(locate(location) ?? '', sessionId, project ?? '');
        return project === null ? {} : { steps };
      },
    }),
});
