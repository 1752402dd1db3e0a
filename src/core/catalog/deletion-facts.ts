import { randomUUID } from 'node:crypto';
import type { Machine } from '../../system/environment';
import { FORMAT } from '../trash/format';
import type { DeletionFacts } from '../trash/tombstones';
import type { LiveEntry } from './entry';

/** What the trash says of a session, under a new deletion id and before its files are counted. */
export function deletionFactsOf(
  { hostname }: Machine,
  { session, stored }: LiveEntry,
  subagents: string[],
  time: Date,
): DeletionFacts {
  const { sessionId, agent, title, cwd, branch, updatedAt, location, bytes } = session;
  const { projectNames, lineage, forkedFrom, dependsOn } = stored;
  return {
    format: FORMAT,
    deletionId: randomUUID(),
    sessionId,
    agent,
    title,
    cwd,
    branch,
    updatedAt,
    deletedAt: time.toISOString(),
    host: hostname,
    location,
    projectNames,
    lineage,
    forkedFrom,
    dependsOn,
    subagents,
    files: 0,
    bytes,
  };
}
