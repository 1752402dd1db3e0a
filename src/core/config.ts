import * as z from 'zod/mini';
import path from 'node:path';
import { applyEdits, modify, parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { expandHome, registryHome, type Machine } from '../system/environment';
import { messageOf, unlessMissing } from '../system/errors';
import { fs } from '../system/fs';
import { isObject, type JsonObject } from '../system/json';
import { replaceFile } from '../system/rewrite';
import { SAFETY_NETS, type ConfigKey, type SafetyNet } from './config-keys';
import { RegistryError } from './outcomes';

export interface Config {
  /** `directory`, `system`, or an absolute path. */
  trash: string;
  trashRoot?: string;
  extraRoots: Record<string, string[]>;
  allowUnconfirmedPurge?: boolean;
  /** Absent while retention is off. */
  retentionDays?: number;
  safetyNet: SafetyNet;
  safetyNetLimitMB: number;
}

export const DEFAULT_CONFIG: Config = {
  trash: 'directory',
  extraRoots: {},
  safetyNet: 'pinned',
  safetyNetLimitMB: 2000,
};

function configFile(machine: Machine): string {
  return path.join(registryHome(machine), 'config.json');
}

/** Throws `registry/bad-config` rather than guess: a guess could send sessions to the wrong place. */
export async function readConfig(machine: Machine): Promise<Config> {
  try {
    return interpret(machine, parseConfig(await readText(machine)));
  } catch (error) {
    const advice = 'Nothing is changed until it is fixed.';
    const message = `${configFile(machine)} cannot be used: ${messageOf(error)}. ${advice}`;
    throw new RegistryError('registry/bad-config', message);
  }
}

/** Sets one key, or removes it for `undefined`, and keeps the comments and all other keys. */
export async function writeConfigKey(
  machine: Machine,
  key: ConfigKey,
  value: unknown,
): Promise<void> {
  try {
    const text = await readText(machine);
    parseConfig(text);
    const formattingOptions = { insertSpaces: true, tabSize: 2 };
    const edited = applyEdits(text, modify(text, [key], value, { formattingOptions }));
    interpret(machine, { [key]: value });
    if (edited !== text) await replaceFile(configFile(machine), edited);
  } catch (error) {
    const message = `${configFile(machine)} was not changed: ${messageOf(error)}.`;
    throw new RegistryError('registry/bad-config', message);
  }
}

async function readText(machine: Machine): Promise<string> {
  const bytes = await unlessMissing(fs.readFile(configFile(machine)));
  // Windows PowerShell writes UTF-16. The decoder drops a BOM.
  const text = new TextDecoder(bytes?.[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
  return text.trim() === '' ? '{}\n' : text;
}

function parseConfig(text: string): JsonObject {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
  }
  if (value !== undefined && !isObject(value)) throw new Error('it must hold one JSON object');
  return value ?? {};
}

function interpret(machine: Machine, fields: JsonObject): Config {
  const folder = (error: string): z.ZodMiniType<string, string> =>
    z.pipe(
      z.string(error).check(
        z.overwrite((text) => expandHome(machine, text.trim())),
        z.refine((text) => path.isAbsolute(text), error),
      ),
      z.transform((text) => path.resolve(text)),
    );
  const [absolute, days] = ['an absolute path', 'a whole number of days, or 0 for off'];
  const megabytes = 'a number of megabytes';
  const trashes = `"directory", "system" or ${absolute}`;
  const schema = z.object({
    trash: z.optional(z.union([z.enum(['directory', 'system']), folder(trashes)], trashes)),
    trashRoot: z.nullish(z.union([z.literal(''), folder(absolute)], absolute)),
    extraRoots: z.optional(
      z.record(z.string(), z.array(folder(absolute), 'a list of paths'), 'lists of paths by agent'),
    ),
    allowUnconfirmedPurge: z.optional(z.boolean('true or false')),
    retentionDays: z.nullish(z.int(days).check(z.nonnegative(days))),
    safetyNet: z.nullish(z.enum(SAFETY_NETS, '"off", "pinned" or "all"')),
    safetyNetLimitMB: z.nullish(z.number(megabytes).check(z.nonnegative(megabytes))),
  });
  const { data, error } = z.safeParse(schema, fields, { reportInput: true });
  if (data) {
    const { trash = 'directory', extraRoots = {}, allowUnconfirmedPurge = false } = data;
    const [trashRoot, retentionDays] = [
      data.trashRoot || undefined,
      data.retentionDays || undefined,
    ];
    return {
      trash,
      trashRoot,
      extraRoots,
      allowUnconfirmedPurge,
      retentionDays,
      safetyNet: data.safetyNet ?? DEFAULT_CONFIG.safetyNet,
      safetyNetLimitMB: data.safetyNetLimitMB ?? DEFAULT_CONFIG.safetyNetLimitMB,
    };
  }
  const { path: keys = [], message, input } = error.issues[0] ?? {};
  throw new Error(
    `"${keys.slice(0, 2).join('.')}" must be ${message}, not ${JSON.stringify(input)}`,
  );
}
