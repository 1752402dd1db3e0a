import fs from 'node:fs/promises';
import path from 'node:path';
import { applyEdits, modify, parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { expandHome, registryHome, type Machine } from '../system/environment';
import { messageOf, unlessMissing } from '../system/errors';
import { isObject, type JsonObject } from '../system/json';
import { replaceFile } from '../system/rewrite';
import type { ConfigKey } from './config-keys';
import { RegistryError } from './outcomes';

export interface Config {
  /** `directory`, `system`, or an absolute path. */
  trash: string;
  trashRoot?: string;
  extraRoots: Record<string, string[]>;
  allowUnconfirmedPurge?: boolean;
  /** Absent while retention is off. */
  retentionDays?: number;
}

export const DEFAULT_CONFIG: Config = { trash: 'directory', extraRoots: {} };

export function configFile(machine: Machine): string {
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
  const folder = (key: string, value: unknown, expected = 'an absolute path'): string => {
    const expanded = typeof value === 'string' ? expandHome(machine, value.trim()) : '';
    if (path.isAbsolute(expanded)) return path.resolve(expanded);
    throw new Error(`"${key}" must be ${expected}, not ${JSON.stringify(value)}`);
  };
  const folders = ([agent, roots]: [string, unknown]): [string, string[]] => {
    if (!Array.isArray(roots)) throw new Error(`"extraRoots.${agent}" must be a list of paths`);
    return [agent, roots.map((root) => folder(`extraRoots.${agent}`, root))];
  };
  const { trash = 'directory', trashRoot, extraRoots = {}, allowUnconfirmedPurge = false } = fields;
  if (typeof allowUnconfirmedPurge !== 'boolean')
    throw new Error('"allowUnconfirmedPurge" must be true or false');
  const retentionDays = fields.retentionDays ?? 0;
  if (typeof retentionDays !== 'number' || !Number.isInteger(retentionDays) || retentionDays < 0)
    throw new Error('"retentionDays" must be a whole number of days, or 0 for off');
  if (!isObject(extraRoots)) throw new Error('"extraRoots" must map agents to lists of paths');
  return {
    trash:
      trash === 'directory' || trash === 'system'
        ? trash
        : folder('trash', trash, '"directory", "system" or an absolute path'),
    trashRoot: trashRoot === '' || trashRoot == null ? undefined : folder('trashRoot', trashRoot),
    extraRoots: Object.fromEntries(Object.entries(extraRoots).map(folders)),
    allowUnconfirmedPurge,
    retentionDays: retentionDays || undefined,
  };
}
