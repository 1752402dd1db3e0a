import path from 'node:path';
import * as z from 'zod/mini';
import { registryHome, type Machine } from '../system/environment';
import { filesIn, readJson, removeFile } from '../system/files';
import { isRunning, processTable } from '../system/processes';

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

export async function placeOf(machine: Machine): Promise<string> {
  return `${machine.hostname} ${await processTable(machine).namespace()}`;
}

/** The editor windows that are open here, last used first. Clears what crashed ones left. */
export async function openWindows(machine: Machine): Promise<Announcement[]> {
  const place = await placeOf(machine);
  const windows: Announcement[] = [];
  for (const file of await filesIn(windowsFolder(machine))) {
    if (!file.endsWith('.json')) continue;
    const { data } = z.safeParse(announcementSchema, await readJson(file));
    if (data?.place !== place) continue;
    if (await isRunning(processTable(machine), data).catch(() => true)) windows.push(data);
    else
      await Promise.all([removeFile(file), removeFile(file.replace(/json$/, 'sock'))]).catch(
        () => undefined,
      );
  }
  return windows.sort((one, other) => other.focusedAt - one.focusedAt);
}
