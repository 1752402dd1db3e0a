import path from 'node:path';
import { exists } from '../../system/files';
import { filesBelow } from '../../system/trees';
import type { Purge, TraceRule } from '../kit/description';
import { trashedFiles } from '../kit/messages';
import { leaveIfMentioned, readSaved } from '../kit/trace-rules';
import { Unseen } from '../kit/unseen';
import type { ClaudeSession } from './list';
import { teamsOf } from './places';
import { teamKey, teamsIn } from './teams';
import { readTranscript } from './transcript';

/** The members of a team write into its inboxes and tasks, and into each other's transcripts. */
export async function survivingTeams(
  { purged, live }: Purge<ClaudeSession>,
  store: string,
): Promise<TraceRule[]> {
  // `lateFiles` names the teams that cannot be read.
  const teams = await teamsIn(store, new Unseen());
  const leaving = new Set(purged.flatMap(trashedFiles));
  for (const session of purged) {
    const facts = await readSaved(session.locate(session.location), (file, size) =>
      readTranscript(file, size, session.sessionId),
    ).catch(() => undefined);
    const led = trashedFiles(session).filter((file) => path.dirname(file) === teamsOf(store));
    const names = [facts?.team?.name ?? [], led.map((folder) => path.basename(folder))].flat();
    for (const key of new Set(names.map(teamKey))) {
      const team = teams.find(({ name }) => teamKey(name) === key);
      for (const folder of team?.folders ?? [path.join(store, 'tasks', key)]) {
        if (!leaving.has(folder) && (await exists(folder)))
          session.leave(folder, 'Its team has outlived it, and may hold its messages and tasks.');
      }
      for (const { sessionId, location, facts: its } of live) {
        if (sessionId === team?.lead || (its.team && teamKey(its.team.name) === key))
          session.leave(location, `${sessionId} was in its team, and may hold its messages.`);
      }
    }
  }
  const mention = leaveIfMentioned(purged, "A team's file names it.");
  const rules: TraceRule[] = [];
  for (const folder of teams.flatMap(({ folders }) => folders).filter((each) => !leaving.has(each)))
    for await (const file of filesBelow(folder)) rules.push([file, mention]);
  return rules;
}
