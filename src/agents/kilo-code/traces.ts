import path from 'node:path';
import { exists } from '../../system/files';
import type { Purge, Purged, TraceRule } from '../kit/description';
import { ANY_NAME, leaveIfMentioned, mentionedIn } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import { foldersSeenIn } from '../opencode/folders';
import { stateFolderOf } from '../opencode/places';
import type { OpenCodeSession } from '../opencode/session';

/** Conversations wait in it to be uploaded. */
export const EXPORT_QUEUE = 'session-export.db';

const idsOf = ({ ids }: Purged): string[] => ids;

/** The places that OpenCode does not have. They are only named. */
export function ownTraces(purge: Purge<OpenCodeSession>): TraceRule[] {
  const { store, purged } = purge;
  const inQueue = leaveIfMentioned(purged, "Kilo's queue of uploads names it.", idsOf);
  const inMemory = leaveIfMentioned(purged, "The project's memory has notes from it.", idsOf);
  return [
    eachFileIn(store.folder, /^session-export[.-]/, inQueue),
    eachFolderIn(path.join(store.folder, 'memory'), (project) =>
      [project, path.join(project, 'sessions')].map((each) => eachFileIn(each, ANY_NAME, inMemory)),
    ),
    eachFolderIn(path.join(stateFolderOf(store), 'background-process'), (scope) => [
      eachFileIn(scope, /\.json$/, (record) => backgroundProcess(purge, record)),
    ]),
    [store.folder, () => purged.forEach(cloudCopy)],
  ];
}

function eachFolderIn(parent: string, rulesFor: (folder: string) => TraceRule[]): TraceRule {
  return [parent, async () => (await foldersSeenIn(parent)).flatMap(rulesFor)];
}

/** A persistent one outlives its session, and Kilo needs the record to stop it. */
async function backgroundProcess(
  { store, purged }: Purge<OpenCodeSession>,
  record: string,
): Promise<void> {
  const [scope, name] = [path.basename(path.dirname(record)), path.basename(record, '.json')];
  const log = path.join(store.folder, 'log', 'background-process', scope, `${name}.log`);
  for (const session of await mentionedIn(record, purged, idsOf)) {
    session.leave(record, 'It started this background process, which may still run.');
    if (await exists(log)) session.leave(log, 'The output of its background process.');
  }
}

/** Kilo writes `storage/session_share/<id>.json` when it begins to upload a session. */
function cloudCopy(session: Purged): void {
  if (session.ownFiles.some((file) => path.basename(path.dirname(file)) === 'session_share'))
    session.leave(session.location, "It was synced to Kilo's cloud, which keeps its own copy.");
}
