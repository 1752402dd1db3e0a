import type { TrashedSession } from '../../model/session';
import { codeOf, messageOf } from '../../system/errors';
import { readJson } from '../../system/files';
import { textAt, timeAt } from '../../system/json';
import type { Purged } from '../kit/description';
import { readSaved } from '../kit/trace-rules';
import { infoFilesOf, partsInTrash, promptIn, toolCallIn, type ToolCall } from './conversation';
import { idOf } from './json-layouts';
import { planName } from './places';
import { MAIN_TABLES } from './tables';

/** A session's own record, from a row or a file. */
interface Info {
  sessionId?: string;
  title?: string;
  createdAt?: number;
  parentId?: string;
  projectId?: string;
  plan?: string;
  shareUrl?: string;
}

/** A session that is being purged, with what its payload says of it and of its subagents. */
export interface PurgedFamily extends Purged {
  infos: Info[];
  prompts: Set<string>;
  /** Includes those that a fork copied from its source. */
  calls: ToolCall[];
  /** Those that it made itself. */
  ownCalls: ToolCall[];
  ownPrompts: { text: string; at: number }[];
}

export async function readPayload(session: Purged, onFailurePlace: string): Promise<PurgedFamily> {
  const family: PurgedFamily = {
    ...session,
    infos: [],
    prompts: new Set(),
    calls: [],
    ownCalls: [],
    ownPrompts: [],
  };
  try {
    for await (const info of savedInfos(session)) family.infos.push(info);
    const begunAt = Math.min(...family.infos.map(({ createdAt = Infinity }) => createdAt));
    for await (const part of partsInTrash(session)) {
      const [prompt, call] = [promptIn(part), toolCallIn(part)];
      if (prompt) family.prompts.add(prompt);
      if (prompt && part.at !== undefined && part.at >= begunAt)
        family.ownPrompts.push({ text: prompt, at: part.at });
      if (call) family.calls.push(call);
      if (call && call.end >= begunAt) family.ownCalls.push(call);
    }
  } catch (error) {
    // What the system refused to read may be readable at the next attempt.
    if (codeOf(error)) throw error;
    // With a damaged payload, what its ids find can still go.
    const why = `Its saved rows could not be read to search here: ${messageOf(error)}`;
    session.leave(onFailurePlace, why);
  }
  return family;
}

export async function savedParentOf(session: TrashedSession): Promise<string | undefined> {
  for await (const { sessionId, parentId } of savedInfos(session))
    if (sessionId === session.sessionId) return parentId;
  return undefined;
}

async function* savedInfos(session: TrashedSession): AsyncGenerator<Info> {
  for (const database of session.databases) {
    for (const table of MAIN_TABLES.filter((each) => session.tablesOf(database).includes(each))) {
      for await (const row of session.savedRows(database, table)) {
        yield {
          sessionId: textAt(row, 'id'),
          title: textAt(row, 'title'),
          createdAt: timeAt(row, 'time_created'),
          parentId: textAt(row, 'parent_id'),
          projectId: textAt(row, 'project_id'),
          plan: planName(row.time_created, row.slug),
          shareUrl: textAt(row, 'share_url'),
        };
      }
    }
  }
  for (const file of infoFilesOf(session)) {
    const info = await readSaved(session.locate(file), readJson);
    const createdAt = timeAt(info, 'time', 'created');
    yield {
      sessionId: idOf(file),
      createdAt,
      parentId: textAt(info, 'parentID'),
      projectId: textAt(info, 'projectID'),
      plan: planName(createdAt, textAt(info, 'slug')),
      shareUrl: textAt(info, 'share', 'url'),
    };
  }
}
