import path from 'node:path';
import * as z from 'zod/mini';
import { registryHome, type Environment, type Machine } from './environment';
import { filesIn, readJson, removeFile } from './files';
import { lookForProcess } from './processes';

const announcementSchema = z.object({
  /** The host and pid namespace in which the pids mean something. */
  place: z.string(),
  /** Its extension host. */
  pid: z.number(),
  start: z.string(),
  terminalPids: z.array(z.number()),
  focusedAt: z.number(),
  socket: z.string(),
  token: z.string(),
  editor: z.optional(
    z.object({
      userFolder: z.string(),
      workspaceFolder: z.optional(z.string()),
      project: z.optional(z.string()),
    }),
  ),
});

export type Announcement = z.infer<typeof announcementSchema>;

export function windowsFolder(machine: Machine): string {
  return path.join(registryHome(machine), 'windows');
}

export async function placeOf({ hostname, processes }: Environment): Promise<string> {
  return `${hostname} ${await processes.namespace()}`;
}

/** The editor windows that are open here, last used first. Clears what crashed ones left. */
export async function openWindows(machine: Environment): Promise<Announcement[]> {
  const place = await placeOf(machine);
  const windows: Announcement[] = [];
  for (const file of await filesIn(windowsFolder(machine))) {
    if (!file.endsWith('.json')) continue;
    const { data } = z.safeParse(announcementSchema, await readJson(file));
    if (data?.place !== place) continue;
    if ((await lookForProcess(machine.processes, data)).is !== 'no') windows.push(data);
    else
      await Promise.all([removeFile(file), removeFile(file.replace(/json$/, 'sock'))]).catch(
        () => undefined,
      );
  }
  return windows.sort((one, other) => other.focusedAt - one.focusedAt);
}
