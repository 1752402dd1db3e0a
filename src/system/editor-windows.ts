import path from 'node:path';
import * as z from 'zod/mini';
import { once } from './collections';
import { registryHome, type EditorStorage, type Environment, type Machine } from './environment';
import { entryAt, filesIn, namesIn, readJson, removeFile } from './files';
import { isThisHost, namesOf, withHostnames } from './hosts';
import { textAt, valueAt } from './json';
import { valueOf } from './look';
import { lookAtPath } from './presence';
import { lookForProcess } from './processes';
import { ANY_TIME } from './processes/recent-answers';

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

/** This place under each name that the machine has had. */
async function ownPlaces(machine: Environment): Promise<string[]> {
  const names = namesOf(await withHostnames(machine));
  return Promise.all(names.map((hostname) => placeOf({ ...machine, hostname })));
}

/** The editor windows that are open here, last used first. Clears what crashed ones left. */
export async function openWindows(machine: Environment): Promise<Announcement[]> {
  const places = once(() => ownPlaces(machine));
  const windows: Announcement[] = [];
  for (const file of await filesIn(windowsFolder(machine))) {
    if (!file.endsWith('.json')) continue;
    const { data } = z.safeParse(announcementSchema, await readJson(file));
    if (!data || !(await places()).includes(data.place)) continue;
    if ((await lookForProcess(machine.processes, data, ANY_TIME)).is !== 'no') windows.push(data);
    else
      await Promise.all([removeFile(file), removeFile(file.replace(/json$/, 'sock'))]).catch(
        () => undefined,
      );
  }
  return windows.sort((one, other) => other.focusedAt - one.focusedAt);
}

/** An announcement whose window may be open, though its process cannot be looked for. */
export interface UncheckedWindow {
  file: string;
  /** Absent if the file is too damaged to say. */
  editor?: EditorStorage;
}

/** What `openWindows` passes over: damaged announcements, and those of another host or container. */
export async function uncheckedWindows(machine: Environment): Promise<UncheckedWindow[]> {
  const folder = windowsFolder(machine);
  const found = await lookAtPath(folder);
  if (found.is === 'no') return [];
  valueOf(found);
  const places = once(() => ownPlaces(machine));
  const { bootedAt = 0 } = machine;
  const unchecked: UncheckedWindow[] = [];
  for (const name of (await namesIn(folder)).filter((each) => each.endsWith('.json'))) {
    const file = path.join(folder, name);
    const record = await readJson(file);
    const { data } = z.safeParse(announcementSchema, record);
    if (data && (!data.editor || (await places()).includes(data.place))) continue;
    const host = textAt(record, 'place')?.replace(/ \S*$/, '');
    const isOfThisHost = host === undefined || isThisHost(machine, host);
    const stats = await entryAt(file);
    if (!stats || (isOfThisHost && stats.mtimeMs < bootedAt)) continue;
    const editor = z.safeParse(announcementSchema.shape.editor, valueAt(record, 'editor')).data;
    unchecked.push({ file, editor });
  }
  return unchecked;
}
