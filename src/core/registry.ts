import path from 'node:path';
import { registryHome, type Environment } from '../system/environment';
import { messageOf } from '../system/errors';
import { ProcessLock } from '../system/process-lock';
import type { AgentFactory } from './agent';
import { glimpseOf } from './catalog';
import { ChangeWatcher } from './change-watcher';
import { DEFAULT_CONFIG, readConfig, writeConfigKey } from './config';
import type { ConfigKey } from './config-keys';
import type { Context, Limits, Log } from './context';
import type { Controls } from './controls';
import type { Resumption } from './conversation';
import { recoverIfIdle } from './exclusive';
import { ListingCache } from './listing-cache';
import { MarkStore } from './marks';
import { deleteSessions, type DeleteRequest } from './operations/delete';
import { describeCleanup, diagnose, type Diagnosis } from './operations/doctor';
import { exportSession, type ExportRequest } from './operations/export';
import { scanForSecrets, type SecretScan } from './operations/find-secrets';
import { listEntries, listingOf, type ListRequest } from './operations/list';
import { pinSessions, renewPinned, type PinRequest } from './operations/pin';
import { purgeSessions, type PurgeRequest } from './operations/purge';
import { readPage, type Page, type ReadRequest } from './operations/read';
import { renameSession, type Renamed, type RenameRequest } from './operations/rename';
import { restoreSessions } from './operations/restore';
import { planResume } from './operations/resume';
import { applyRetention } from './operations/retention';
import { completeReturns } from './operations/returns';
import { searchSessions, type SearchRequest } from './operations/search';
import { showSession } from './operations/show';
import { suggestCleanup, type Suggestions, type SuggestRequest } from './operations/suggest';
import { traceSecrets, type SecretTraces } from './operations/trace-secrets';
import { RegistryError } from './outcomes';
import type { Listing, Result, SearchResult, Session, SessionDetail } from './results';
import { newestFirst, type Filter, type SessionRef } from './select';
import { retryCleanups } from './steps/retry';
import { keepReserve } from './trash/reserve';
import { TombstoneStore } from './trash/tombstones';

/** What every surface calls. Requests and results are plain data, so they can cross threads. */
export interface RegistryApi {
  list(request: ListRequest): Promise<Listing>;
  /** Some of the live sessions of these projects, much sooner than `list`. */
  glimpse(folders: string[]): Promise<Session[]>;
  show(ref: SessionRef): Promise<SessionDetail>;
  read(request: ReadRequest): Promise<Page>;
  export(request: ExportRequest, controls?: Controls): Promise<void>;
  search(request: SearchRequest, controls?: Controls): Promise<SearchResult>;
  resumption(ref: SessionRef): Promise<Resumption>;
  rename(request: RenameRequest): Promise<Renamed>;
  pin(request: PinRequest): Promise<void>;
  suggest(request: SuggestRequest): Promise<Suggestions>;
  findSecrets(filter: Filter, controls?: Controls): Promise<SecretScan>;
  /** Looks for these values in every file of every store, and in the trash. */
  traceSecrets(values: string[], controls?: Controls): Promise<SecretTraces>;
  /** Applies `retentionDays`. Until the person has agreed to its value, it asks. */
  retain(request?: undefined, controls?: Controls): Promise<Result>;
  delete(request: DeleteRequest, controls?: Controls): Promise<Result>;
  restore(refs: SessionRef[], controls?: Controls): Promise<Result>;
  purge(request: PurgeRequest, controls?: Controls): Promise<Result>;
  doctor(): Promise<Diagnosis>;
  /** Finishes interrupted work, retries the cleanups that are due and renews pinned sessions. Call it at start. */
  maintain(): Promise<void>;
  configure(setting: { key: ConfigKey; value: unknown }): Promise<void>;
}

export interface RegistryOptions {
  env: Environment;
  agents: readonly AgentFactory[];
  log?: Log;
  limits?: Partial<Limits>;
  /** The built `scout.ts`, with which a large search uses a second thread. */
  scoutScript?: string;
  /** Called, whenever the last listing with `watch` is out of date. */
  onChange?: () => void;
}

/** Catches up with whatever happened while nobody was looking. */
async function settle(context: Context): Promise<void> {
  await recoverIfIdle(context);
  await completeReturns(context);
}

export class Registry implements RegistryApi {
  private readonly lasting: Omit<Context, 'config' | 'agents' | 'warnings'>;
  private readonly watcher?: ChangeWatcher;

  constructor(private readonly options: RegistryOptions) {
    const { env, log = () => undefined, onChange, scoutScript } = options;
    const home = registryHome(env);
    this.lasting = {
      env,
      home,
      log,
      scoutScript,
      limits: { lockWaitMs: 30_000, stopWaitMs: 15_000, ...options.limits },
      tombstones: new TombstoneStore(home),
      marks: new MarkStore(home),
      cache: new ListingCache(home),
      lock: new ProcessLock(path.join(home, 'locks'), env),
    };
    this.watcher = onChange && new ChangeWatcher(onChange, log);
  }

  async list(request: ListRequest = {}): Promise<Listing> {
    const context = await this.context();
    const watcher = request.watch ? this.watcher : undefined;
    if (watcher) await settle(context);
    await watcher?.watchFolders(context, request.state === 'tombstoned' ? [] : context.agents);
    const entries = await listEntries(context, request);
    watcher?.watchActivity(entries);
    const listing = listingOf(context, entries, request);
    if (!watcher) return listing;
    return {
      ...listing,
      pendingCleanups: (await context.tombstones.read()).cleanups
        .filter(({ problem }) => problem)
        .map(describeCleanup),
    };
  }

  async glimpse(folders: string[]): Promise<Session[]> {
    return newestFirst(await glimpseOf(await this.context(), folders)).map(
      ({ session }) => session,
    );
  }

  async show(ref: SessionRef): Promise<SessionDetail> {
    return showSession(await this.context(), ref);
  }

  async read(request: ReadRequest): Promise<Page> {
    return readPage(await this.context(), request);
  }

  async export(request: ExportRequest, controls: Controls = {}): Promise<void> {
    return exportSession(await this.context(), request, controls);
  }

  async search(request: SearchRequest, controls: Controls = {}): Promise<SearchResult> {
    return searchSessions(await this.context(), request, controls);
  }

  async resumption(ref: SessionRef): Promise<Resumption> {
    return planResume(await this.context(), ref);
  }

  async rename(request: RenameRequest): Promise<Renamed> {
    return renameSession(await this.context(), request);
  }

  async pin(request: PinRequest): Promise<void> {
    return pinSessions(await this.context(), request);
  }

  async suggest(request: SuggestRequest = {}): Promise<Suggestions> {
    return suggestCleanup(await this.context(), request);
  }

  async findSecrets(filter: Filter = {}, controls: Controls = {}): Promise<SecretScan> {
    return scanForSecrets(await this.context(), filter, controls);
  }

  async traceSecrets(values: string[], controls: Controls = {}): Promise<SecretTraces> {
    return traceSecrets(await this.context(), values, controls);
  }

  retain(_request?: undefined, controls: Controls = {}): Promise<Result> {
    return this.change((context) => applyRetention(context, controls));
  }

  delete(request: DeleteRequest, controls: Controls = {}): Promise<Result> {
    return this.change((context) => deleteSessions(context, request, controls));
  }

  restore(refs: SessionRef[], controls: Controls = {}): Promise<Result> {
    return this.change((context) => restoreSessions(context, refs, controls));
  }

  purge(request: PurgeRequest, controls: Controls = {}): Promise<Result> {
    return this.change((context) => purgeSessions(context, request, controls));
  }

  async doctor(): Promise<Diagnosis> {
    const context = await this.context();
    await settle(context);
    return diagnose(context);
  }

  async maintain(): Promise<void> {
    const context = await this.context();
    await settle(context);
    await retryCleanups(context, 'due');
    await renewPinned(context).catch((error: unknown) => context.warnings.add(messageOf(error)));
    await keepReserve(context.home).catch(() => undefined);
    for (const warning of context.warnings) context.log('warn', warning);
  }

  configure({ key, value }: { key: ConfigKey; value: unknown }): Promise<void> {
    const { env, lock, limits } = this.lasting;
    return lock.hold({ waitMs: limits.lockWaitMs }, () => writeConfigKey(env, key, value));
  }

  dispose(): void {
    this.watcher?.dispose();
  }

  private async change(operation: (context: Context) => Promise<Result>): Promise<Result> {
    const context = await this.context();
    if (context.configError) throw context.configError;
    // Plan from settled stores: a half-deleted session is in no list.
    await recoverIfIdle(context);
    const result = await operation(context);
    for (const { outcome, agent = '?', sessionId, code } of result.outcomes) {
      context.log(
        code ? 'warn' : 'info',
        `${agent} ${JSON.stringify(sessionId)}: ${code ?? outcome}`,
      );
    }
    return context.warnings.size > 0 ? { ...result, warnings: [...context.warnings] } : result;
  }

  private async context(): Promise<Context> {
    const { env } = this.lasting;
    const read = await readConfig(env).catch((error: unknown) => error as RegistryError);
    const [config, configError] = read instanceof RegistryError ? [DEFAULT_CONFIG, read] : [read];
    const setup = { env, extraRoots: (agentId: string) => config.extraRoots[agentId] ?? [] };
    const agents = this.options.agents.map((create) => create(setup));
    const warnings = new Set(configError && [configError.message]);
    return { ...this.lasting, config, configError, agents, warnings };
  }
}
