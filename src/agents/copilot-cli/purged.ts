import type { Residue, Survivors, TrashedSession } from '../../core/agent';
import type { CopilotSession } from './list';
import { eventsOf, workspaceOf } from './places';

/** Where a session's own files can be read now, in the store or in the trash. */
export interface SessionFiles {
  sessionId: string;
  events?: string;
  workspace?: string;
}

/** A session that is being purged, with the residue found so far. */
export type Purged = SessionFiles & Residue;

export function filesInTrash(session: TrashedSession): SessionFiles {
  const { sessionId, location } = session;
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
