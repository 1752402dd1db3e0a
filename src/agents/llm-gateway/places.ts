import fs from 'node:fs';
import path from 'node:path';
import { uniqueBy } from '../../system/collections';
import { expandHome, pathFromVariable, type Variables } from '../../system/environment';
import { textAt, valueAt } from '../../system/json';
import { realPathOrSame } from '../../system/paths';
import { readSettings } from '../../system/settings';
import { DAY_MS } from '../../system/time';
import type { Store } from '../kit/description';

export const AGENT_NAME = 'llm-cli-gateway';
export const DEFAULT_TTL_MS = 30 * DAY_MS;

/** A folder like `~/.llm-cli-gateway`. */
export interface GatewayStore extends Store {
  config: string;
  sessionsFile: string;
  /** The SQLite databases that may hold its requests and jobs. */
  databases: string[];
  /** How long after its last use the gateway evicts a session from the file. */
  ttlMs: number;
  /** The `dsn` is only `DATABASE_URL`, which may be meant for another program. */
  isDsnImplied?: boolean;
  /** Why its configuration cannot be used. */
  problem?: string;
  /** Filled in by `list`: its sessions' ids, newest first, which is the order of a search. */
  listedIds: string[];
}

export function openStore(store: Store): GatewayStore {
  const { folder } = store;
  // The variables describe the main store alone.
  const machine = store.origin === 'main' ? store.env : { ...store.env, variables: {} };
  const {
    LLM_GATEWAY_LOGS_DB,
    LLM_GATEWAY_JOBS_DB,
    SESSION_TTL,
    DATABASE_URL = '',
  }: Variables = machine.variables;
  const config =
    pathFromVariable(machine, 'LLM_GATEWAY_CONFIG') ?? path.join(folder, 'config.toml');
  // It is TOML, whatever name the variable gives it.
  const settings = readSettings(config, true);
  const persistence = settings.is === 'yes' ? valueAt(settings.value, 'persistence') : undefined;
  // `none` is no path, and a relative one depends on where the gateway was started.
  const elsewhere = [LLM_GATEWAY_LOGS_DB, LLM_GATEWAY_JOBS_DB, textAt(persistence, 'path')]
    .map((each = '') => expandHome(machine, each.trim()))
    .filter((each) => path.isAbsolute(each));
  const databases = [...elsewhere, path.join(folder, 'logs.db')].map((file) =>
    path.normalize(file),
  );
  const ttlSeconds = Number.parseInt(SESSION_TTL ?? '', 10);
  const opened: GatewayStore = {
    ...store,
    config,
    sessionsFile:
      pathFromVariable(machine, 'LLM_GATEWAY_SESSIONS_FILE') ?? path.join(folder, 'sessions.json'),
    databases: uniqueBy(databases, realPathOrSame),
    ttlMs: ttlSeconds > 0 ? ttlSeconds * 1000 : DEFAULT_TTL_MS,
    listedIds: [],
  };
  if (settings.is === 'unknown') return { ...opened, problem: settings.reason };

  const [backend, dsn] = [textAt(persistence, 'backend'), textAt(persistence, 'dsn')];
  if (backend === 'postgres')
    return dsn
      ? { ...opened, dsn }
      : { ...opened, problem: `${config} names PostgreSQL, but no dsn` };
  // Many programs read this variable, so it counts only where the gateway has been used.
  const isDsnImplied =
    !backend &&
    /^postgres(?:ql)?:\/\//.test(DATABASE_URL) &&
    (fs.existsSync(folder) || settings.is === 'yes');
  return isDsnImplied ? { ...opened, dsn: DATABASE_URL, isDsnImplied } : opened;
}
