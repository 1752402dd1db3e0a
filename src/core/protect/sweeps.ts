import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import type { Agent, SettingChange } from '../../model/agent';
import type { Confirmation, SweepChange } from '../../model/result';
import { uniqueBy } from '../../system/collections';
import { makeFolder, writeDurably } from '../../system/files';
import { isObject, parseJson, valueAt } from '../../system/json';
import { readIfThere } from '../../system/presence';
import { readSettings, settingAt } from '../../system/settings';
import { assertKnownAgent } from '../catalog/select';
import { agentOf, type Context } from '../context';
import { ask, type Controls } from '../controls';
import { underLock } from '../exclusive';
import { RegistryError } from '../outcomes';
import { changeSetting } from '../parts/edits';
import { sweepQuestion } from '../questions';
import { FORMAT, refuseNewerFormat } from '../trash/format';

// Turning off an agent's own sweep, by changing its setting, and putting that back.

const stoppedSchema = z.object({
  format: z.literal(FORMAT),
  /** By the file: what we found there. */
  files: z.record(
    z.string(),
    z.object({
      before: z.optional(z.unknown()),
      /** How many of the keys were there. */
      depth: z.number(),
    }),
  ),
});

type Stopped = z.infer<typeof stoppedSchema>['files'];

export interface SweepRequest {
  agent: string;
  /** Otherwise our change is taken back. */
  stop: boolean;
  dryRun?: boolean;
}

export interface SweepResult {
  confirmation: Confirmation;
  /** What was asked about. Empty if there was nothing to change. */
  changes: SweepChange[];
}

/** Whether there is a setting to change, in each direction. */
export function sweepChoicesOf(
  context: Context,
  agent: Agent,
): { canStop: boolean; canUndo: boolean } {
  const has = (stop: boolean): boolean => settingsToChange(context, agent, stop).length > 0;
  return { canStop: has(true), canUndo: has(false) };
}

export async function changeSweep(
  context: Context,
  { agent: agentId, stop, dryRun }: SweepRequest,
  controls: Controls,
): Promise<SweepResult> {
  assertKnownAgent(context, { agent: agentId });
  const agent = agentOf(context, agentId) as Agent;
  if (!agent.can.stopSweep)
    throw new RegistryError(
      'registry/bad-request',
      `${agent.name} has no sweep that a setting of its own turns off.`,
    );
  const plan = (): SweepChange[] =>
    settingsToChange(context, agent, stop).map(({ path: file, keys, value }) => {
      const settings = readSettings(file);
      if (settings.is === 'unknown') throw new Error(`${settings.reason}, so it was not changed.`);
      const to = stop ? value : readStopped(context)[file]?.before;
      return { path: file, setting: keys.join('.'), from: settingAt(file, ...keys), to };
    });
  const changes = plan();
  if (dryRun || changes.length === 0) return { confirmation: 'not_needed', changes };
  const confirmation = await ask(controls, sweepQuestion(agent.name, stop, changes));
  if (confirmation !== 'accepted') return { confirmation, changes };
  await underLock(context, async () => {
    if (!isDeepStrictEqual(plan(), changes))
      throw new Error('Its settings have changed since the question. Try again.');
    for (const change of settingsToChange(context, agent, stop))
      await (stop ? apply : undo)(context, change);
  });
  return { confirmation, changes };
}

/** Only a value that is still ours is taken back. */
function settingsToChange(context: Context, { can }: Agent, stop: boolean): SettingChange[] {
  const stopped = readStopped(context);
  return uniqueBy(can.stopSweep ?? [], (each) => each.path).filter(
    ({ path: file, keys, value }) => {
      const isOff = settingAt(file, ...keys) === value;
      return stop
        ? !isOff && fs.existsSync(path.dirname(file))
        : isOff && Object.hasOwn(stopped, file);
    },
  );
}

async function apply(context: Context, { path: file, keys, value }: SettingChange): Promise<void> {
  const settings = settingAt(file);
  const depth = keys.filter(
    (_, index) => valueAt(settings, ...keys.slice(0, index + 1)) !== undefined,
  ).length;
  await writeStopped(context, {
    ...readStopped(context),
    [file]: { before: valueAt(settings, ...keys), depth },
  });
  await changeSetting(file, keys, value);
}

async function undo(context: Context, { path: file, keys }: SettingChange): Promise<void> {
  const { [file]: found, ...others } = readStopped(context);
  await changeSetting(file, keys, found?.before);
  // The objects that were made only to hold it.
  for (let length = keys.length - 1; length > (found?.depth ?? length); length--) {
    const holder = settingAt(file, ...keys.slice(0, length));
    if (isObject(holder) && Object.keys(holder).length === 0)
      await changeSetting(file, keys.slice(0, length), undefined);
  }
  await writeStopped(context, others);
}

function fileOf({ copies }: Context): string {
  return path.join(copies.folder, 'sweeps.json');
}

function readStopped(context: Context): Stopped {
  const text = readIfThere(fileOf(context));
  if (text === undefined) return {};
  refuseNewerFormat(fileOf(context), parseJson(text));
  const { data } = z.safeParse(stoppedSchema, parseJson(text));
  if (!data)
    throw new Error(
      `${fileOf(context)}, which held agents' earlier settings, is damaged. Remove it.`,
    );
  return data.files;
}

async function writeStopped(context: Context, files: Stopped): Promise<void> {
  await makeFolder(context.copies.folder);
  await writeDurably(fileOf(context), JSON.stringify({ format: FORMAT, files }, null, 2));
}
