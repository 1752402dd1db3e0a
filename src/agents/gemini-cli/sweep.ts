import path from 'node:path';
import type { SettingChange } from '../../model/agent';
import type { StoredSession } from '../../model/session';
import { pathFromVariable } from '../../system/environment';
import { objectAt, type JsonObject } from '../../system/json';
import { settingAt } from '../../system/settings';
import { DAY_MS } from '../../system/time';
import type { Store } from '../kit/description';
import { folderOf, isHashFolder, isScanned, mainStore, sandboxStore } from './places';
import type { Copy } from './transcript';

const DEFAULTS = { enabled: true, maxAge: '30d' };
const UNIT_MS: Record<string, number> = {
  h: DAY_MS / 24,
  d: DAY_MS,
  w: 7 * DAY_MS,
  m: 30 * DAY_MS,
};
const SYSTEM_SETTINGS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli/settings.json',
  win32: 'C:\\ProgramData\\gemini-cli\\settings.json',
};

/** Builds a function that gives how long a project's sessions are kept, which may be `Infinity`. */
export function retentionFinder(store: Store): (cwd: string | null) => number {
  const machine = store.env;
  const systemFile =
    pathFromVariable(machine, 'GEMINI_CLI_SYSTEM_SETTINGS_PATH') ??
    SYSTEM_SETTINGS[machine.platform] ??
    '/etc/gemini-cli/settings.json';
  const defaultsFile =
    pathFromVariable(machine, 'GEMINI_CLI_SYSTEM_DEFAULTS_PATH') ??
    path.join(path.dirname(systemFile), 'system-defaults.json');
  const files = [defaultsFile, userSettingsOf(store), systemFile];
  const [defaults, user, system] = files.map(retentionIn);
  const periodWith = (project: JsonObject): number =>
    periodOf({ ...DEFAULTS, ...defaults, ...user, ...project, ...system });
  return (cwd) => {
    const project = cwd === null ? {} : retentionIn(path.join(cwd, '.gemini', 'settings.json'));
    // A project's settings count only in the runs that trust its folder.
    return Math.min(periodWith({}), periodWith(project));
  };
}

/** One expired copy takes the others with it. Gemini no longer looks into hash-named folders. */
export function sweepOf(copies: readonly Copy[], periodMs: number): StoredSession['sweep'] {
  const times = copies
    .filter(({ file }) => isScanned(file) && !isHashFolder(folderOf(file)))
    .flatMap(({ facts }) => (facts.projectHash === undefined ? [] : (facts.lastUpdated ?? [])));
  const at = Math.min(...times) + periodMs;
  return Number.isFinite(at) ? { at, periodMs } : undefined;
}

export function sweepStopOf(store: Store): SettingChange {
  return {
    path: userSettingsOf(store),
    keys: ['general', 'sessionRetention', 'enabled'],
    value: false,
  };
}

function userSettingsOf({ env, folder }: Store): string {
  return path.join(folder === sandboxStore(env) ? mainStore(env) : folder, 'settings.json');
}

function retentionIn(file: string): JsonObject {
  return objectAt(settingAt(file, 'general', 'sessionRetention'));
}

/** Gemini removes nothing while the settings are invalid. */
function periodOf({ enabled, maxAge, minRetention, maxCount }: JsonObject): number {
  const period = durationOf(maxAge) ?? 0;
  const isValid =
    period >= (durationOf(minRetention) ?? DAY_MS) &&
    !(typeof maxCount === 'number' && maxCount < 1);
  return enabled && isValid ? period : Infinity;
}

function durationOf(value: unknown): number | undefined {
  const [, count, unit = ''] = (typeof value === 'string' && /^(\d+)([hdwm])$/.exec(value)) || [];
  return Number(count) * (UNIT_MS[unit] ?? 0) || undefined;
}
