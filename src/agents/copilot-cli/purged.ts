import type { Survivors, TrashedSession } from '../../model/session';
import type { Purged } from '../kit/description';
import { savedTexts } from '../kit/trace-rules';
import type { CopilotSession } from './list';
import { databaseOf, eventsOf, storeOf, workspaceOf } from './places';

/** Where a session's own files can be read now, in the store or in the trash. */
export interface SessionFiles {
  sessionId: string;
  events?: string;
  workspace?: string;
  /** Set on leftovers, whose rows alone know what was typed. */
  indexed?: () => Promise<{ prompts: string[]; names: string[] }>;
}

export type PurgedFiles = Purged & SessionFiles;

export function filesInTrash(session: TrashedSession): SessionFiles {
  const { sessionId, location } = session;
  if (session.locate(location) === undefined) {
    const database = databaseOf(storeOf(location));
    return {
      sessionId,
      indexed: async () => ({
        prompts: await savedTexts(session, database, 'turns', 'user_message'),
        names: await savedTexts(session, database, 'sessions', 'summary'),
      }),
    };
  }
  return {
    sessionId,
    events: session.locate(eventsOf(location)),
    workspace: session.locate(workspaceOf(location)),
  };
}

export async function filesOfSurvivors(
  survivors: Survivors<CopilotSession>,
): Promise<SessionFiles[]> {
  const live = survivors.live.map(({ sessionId, location }) => ({
    sessionId,
    events: eventsOf(location),
    workspace: workspaceOf(location),
  }));
  return [...live, ...(await survivors.trashed()).map(filesInTrash)];
}
