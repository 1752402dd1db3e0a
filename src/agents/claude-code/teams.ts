import path from 'node:path';
import { unique } from '../../system/collections';
import { exists, foldersIn } from '../../system/files';
import { parseObject, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import type { Store } from '../kit/description';
import { salvage, textOf, type Unseen } from '../kit/unseen';
import { teamsOf } from './places';
import { claudeProcesses, optionOf } from './program';

/** `teams/<name>` has a team's members and their inboxes, and `tasks/<name>` its task list. */
export interface Team {
  name: string;
  folders: string[];
  /** The id of its lead's session. Once its config is gone, the short id in its name, if it has one. */
  lead?: string;
  config?: JsonObject;
}

const NAMED_AFTER_LEAD = /^session-([0-9a-f]{8})$/;

/** The name of a team's folders. */
export function teamKey(name: string): string {
  return name.replace(/[^A-Za-z0-9]/g, '-').toLowerCase();
}

export async function teamsIn(store: string, unseen: Unseen): Promise<Team[]> {
  const lists = await foldersIn(path.join(store, 'tasks'));
  const named = lists.filter((folder) => NAMED_AFTER_LEAD.test(path.basename(folder)));
  const folders = [...(await foldersIn(teamsOf(store))), ...named];
  const teams: Team[] = [];
  for (const name of unique(folders.map((folder) => path.basename(folder)))) {
    const [folder, tasks] = [path.join(teamsOf(store), name), path.join(store, 'tasks', name)];
    const team: Team = { name, folders: [] };
    for (const each of [folder, tasks]) if (await exists(each)) team.folders.push(each);
    await unseen.attempt(folder, async () => {
      const text = await textOf(path.join(folder, 'config.json'));
      team.config = parseObject(text ?? '');
      team.lead =
        textAt(team.config, 'leadSessionId') ??
        salvage(text, 'leadSessionId') ??
        NAMED_AFTER_LEAD.exec(name)?.[1];
      if (text !== undefined && !team.config && !team.lead)
        throw new Error('its config.json is damaged');
    });
    teams.push(team);
  }
  return teams;
}

/** Whether a teammate runs, or the lead's process, which keeps its team after `/clear`. */
export async function isTeamAtWork(store: Store, { name, config }: Team): Promise<boolean> {
  const pid = valueAt(config, 'leadProcess', 'pid');
  if (typeof pid === 'number') {
    const lead = await store.processes.find(pid, timeAt(config, 'leadProcess', 'claimedAt'));
    if (lead.is !== 'no') return true;
  }
  return (await claudeProcesses(store)).some(
    (process) => teamKey(optionOf(process, '--team-name') ?? '') === teamKey(name),
  );
}
