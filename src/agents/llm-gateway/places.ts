import fs from 'node:fs';
import path from 'node:path';
// Not loaded on demand: `roots()` depends on the configuration, and cannot wait.
import { parse } from 'smol-toml';
import type { AgentSetup } from '../../core/agent';
import { unique, uniqueBy } from '../../system/collections';
import { expandHome, pathFromVariable, type Machine } from '../../system/environment';
import { codeOf, unlessMissingSync } from '../../system/errors';
import { textAt, valueAt } from '../../system/json';
import { realPathOrSame } from '../../system/paths';
import { DAY_MS } from '../../system/time';

export const AGENT_ID = 'llm-gateway';
export const AGENT_NAME = 'llm-cli-gateway';
export const DEFAULT_TTL_MS = 30 * DAY_MS;

export interface Store {
  /** Like `~/.llm-cli-gateway`. */
  folder: string;
  config: string;
  sessionsFile: string;
  /** The SQLite databases that may hold its requests and jobs. */
  databases: string[];
  /** How long after its last use the gateway evicts a session from the file. */
  ttlMs: number;
  /** `implied`: it is only `DATABASE_URL`, which may be meant for another program. */
  server?: { dsn: string; implied: boolean };
  /** Why its configuration cannot be used. */
  problem?: string;
}

export function findStores({ env, extraRoots }: AgentSetup): Store[] {
  const folders = uniqueBy(
    [path.join(env.home, '.llm-cli-gateway'), ...extraRoots(AGENT_ID)],
    realPathOrSame,
  );
  // The variables describe the main store alone.
  return folders.map((folder, index) =>
    storeAt(index === 0 ? env : { ...env, variables: {} }, folder),
  );
}

/** The store that a session's `location` belongs to. */
export function storeOf(stores: readonly Store[], location: string): Store {
  const store = stores.find(
    ({ sessionsFile, config }) => location === sessionsFile || location === config,
  );
  if (!store) throw new Error(`${location} is no longer one of the gateway's stores`);
  return store;
}

function storeAt(machine: Machine, folder: string): Store {
  const config =
    pathFromVariable(machine, 'LLM_GATEWAY_CONFIG') ?? path.join(folder, 'config.toml');
  const sessionsFile =
    pathFromVariable(machine, 'LLM_GATEWAY_SESSIONS_FILE') ?? path.join(folder, 'sessions.json');
  const { persistence, problem } = readConfig(config);
  const named = [
    machine.variables.LLM_GATEWAY_LOGS_DB,
    machine.variables.LLM_GATEWAY_JOBS_DB,
    textAt(persistence, 'path'),
  ];
  // `none` is no path, and a relative one depends on where the gateway was started.
  const elsewhere = named
    .map((each = '') => expandHome(machine, each.trim()))
    .filter((each) => path.isAbsolute(each));
  const databases = unique(
    [...elsewhere, path.join(folder, 'logs.db')].map((file) => path.normalize(file)),
  );
  const ttlSeconds = Number.parseInt(machine.variables.SESSION_TTL ?? '', 10);
  const store = {
    folder,
    config,
    sessionsFile,
    databases: uniqueBy(databases, realPathOrSame),
    ttlMs: ttlSeconds > 0 ? ttlSeconds * 1000 : DEFAULT_TTL_MS,
    problem,
  };

  const [backend, dsn] = [textAt(persistence, 'backend'), textAt(persistence, 'dsn')];
  if (backend === 'postgres') {
    return dsn
      ? { ...store, server: { dsn, implied: false } }
      : { ...store, problem: `${config} names PostgreSQL, but no dsn` };
  }
  const url = machine.variables.DATABASE_URL ?? '';
  // Many programs read this variable, so it counts only where the gateway has been used.
  const isImplied =
    !backend &&
    !problem &&
    /^postgres(?:ql)?:\/\//.test(url) &&
    (fs.existsSync(folder) || fs.existsSync(config));
  return isImplied ? { ...store, server: { dsn: url, implied: true } } : store;
}

function readConfig(file: string): { persistence?: unknown; problem?: string } {
  try {
    const text = unlessMissingSync(() => fs.readFileSync(file, 'utf8'));
    return { persistence: text && valueAt(parse(text.replace(/^\ufeff/, '')), 'persistence') };
  } catch (error) {
    // The parser's message quotes the file, which may hold a password.
    return { problem: `${file} cannot be read (${codeOf(error) ?? 'it is not valid TOML'})` };
  }
}
