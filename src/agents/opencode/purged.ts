import type { Residue, TrashedSession } from '../../core/agent';
import { readJson } from '../../system/files';
import { textAt, timeAt } from '../../system/json';
import {
  databasesIn,
  infoFilesOf,
  partsInTrash,
  promptIn,
  toolCallIn,
  type ToolCall,
} from './conversation';
import { planName } from './places';

/** A session's own record, from a row or a file. */
interface Info {
  createdAt?: number;
  parentId?: string;
  projectId?: string;
  plan?: string;
  shareUrl?: string;
}

/** A session that is being purged: what its payload says, and the residue found so far. */
export interface Purged extends Residue {
  session: TrashedSession;
  /** Its own and its subagents'. */
  ids: string[];
  infos: Info[];
  prompts: Set<string>;
  /** Includes those that a fork copied from its source. */
  calls: ToolCall[];
}

export function startPurged(session: TrashedSession): Purged {
  const ids = [session.sessionId, ...session.subagents];
  return { session, ids, infos: [], prompts: new Set(), calls: [], parts: [], remaining: [] };
}

export async function readPayload({ session, infos, prompts, calls }: Purged): Promise<void> {
  for (const database of databasesIn(session)) {
    for await (const { row } of session.savedRows(database, 'session')) {
      infos.push({
        createdAt: timeAt(row, 'time_created'),
        parentId: textAt(row, 'parent_id'),
        projectId: textAt(row, 'project_id'),
        plan: planName(row.time_created, row.slug),
        shareUrl: textAt(row, 'share_url'),
      });
    }
  }
  for (const file of infoFilesOf(session)) {
    const saved = session.locate(file);
    const info = saved && (await readJson(saved));
    const createdAt = timeAt(info, 'time', 'created');
    infos.push({
      createdAt,
      parentId: textAt(info, 'parentID'),
      projectId: textAt(info, 'projectID'),
      plan: planName(createdAt, textAt(info, 'slug')),
      shareUrl: textAt(info, 'share', 'url'),
    });
  }
  for await (const part of partsInTrash(session)) {
    const [prompt, call] = [promptIn(part), toolCallIn(part)];
    if (prompt) prompts.add(prompt);
    if (call) calls.push(call);
  }
}
