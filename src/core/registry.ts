import path from 'node:path';
import type { AgentFactory } from '../model/agent';
import type { Resumption } from '../model/message';
import type { Listing, Result, SearchResult, Session, SessionDetail } from '../model/result';
import { registryHome, type Environment } from '../system/environment';
import { messageOf } from '../system/errors';
import { noteHostname, withHostnames } from '../system/hosts';
import { ProcessLock } from '../system/process-lock';
import { ProcessSnapshot } from '../system/processes/snapshot';
import type { Secret } from '../system/secrets/secret';
import type { RegistryApi } from './api';
import { readProjects } from './catalog/catalog';
import { ChangeWatcher } from './catalog/change-watcher';
import type { Copy } from './catalog/entry';
import { measureSessions } from './catalog/footprints';
import { agentsToList, listEntries, listingOf, type ListRequest } from './catalog/list';
import { ListingCache } from './catalog/listing-cache';
import { MarkStore } from './catalog/marks';
import { ScheduleStore } from './catalog/schedule';
import { SeenPlaces } from './catalog/seen-places';
import { locateOne, newestFirst, type Filter, type SessionRef } from './catalog/select';
import { DEFAULT_CONFIG, readConfig, writeConfigKey } from './config';
import type { ConfigKey } from './config-keys';
import type { Context, Limits, Log } from './context';
import type { Controls } from './controls';
import { deleteSessions } from './delete/delete';
import type { DeleteRequest } from './delete/request';
import { deleteScheduled, scheduleDelete, type ScheduleRequest } from './delete/when-closed';
import { describeCleanup, diagnose, type Diagnosis } from './doctor';
import { findLikenesses, type Likeness, type LikenessRequest } from './move/likeness';
import { packSessions, type PackRequest } from './move/pack';
import { relinkProject, type RelinkRequest } from './move/relink';
import { undoLast, type UndoRequest } from './move/undo';
import { inspectPack, unpackSessions, type PackSummary, type UnpackRequest } from './move/unpack';
import { RegistryError, resultOf } from './outcomes';
import { claimNews } from './protect/news';
import { pinSessions, renewPinned, type PinRequest } from './protect/pin';
import { protectSessions, type ProtectRequest, type ProtectResult } from './protect/protect';
import { adviceOn, atRiskAmong, weighStakes, type Stakes } from './protect/stakes';
import { changeSweep, type SweepRequest, type SweepResult } from './protect/sweeps';
import { readCatalogWithLosses } from './protect/vanished';
import { purgeSessions, type PurgeRequest } from './purge/purge';
import { retryCleanups } from './purge/retry';
import { exportSessions, type ExportRequest } from './read/export';
import { findInSession, type FindRequest, type Finds } from './read/find';
import {
  readExcerpt,
  readImage,
  type ExcerptRequest,
  type Image,
  type ImageRequest,
} from './read/one-message';
import { readPassage, type Passage, type PassageRequest } from './read/passage';
import { readPage, type ConversationPage, type ReadRequest } from './read/read';
import { planResume } from './read/resume';
import { showSession } from './read/show';
import { transcribe, type TranscriptRequest } from './read/transcribe';
import { recover, recoverIfIdle } from './recovery';
import { completeReturns } from './restore/from-system-trash';
import { restoreSessions, type RestoreRequest } from './restore/restore';
import type { RedactRequest } from './rewrite/choose';
import { retryRewrites } from './rewrite/finish';
import { redactSessions } from './rewrite/redact';
import { planRename, renameSession, type Renamed, type RenameRequest } from './rewrite/rename';
import { shrinkSessions, type ShrinkRequest } from './rewrite/shrink';
import { searchSessions, type SearchRequest } from './search/search';
import { dismissSecrets, type DismissRequest } from './secrets/dismissals';
import { scanForSecrets, type ScanRequest, type SecretScan } from './secrets/find';
import { traceSecrets, type SecretTraces } from './secrets/trace';
import { takeInventory, type Inventory, type InventoryRequest } from './tidy/inventory';
import { applyRetention, approvedDays } from './tidy/retention';
import { measureStorage, type Storage } from './tidy/storage';
import { suggestTidying, type Suggestions, type SuggestRequest } from './tidy/suggest';
import { checkTrashSetting, type TrashSetting } from './trash/check-setting';
import { keepReserve } from './trash/reserve';
import { CopyStore } from './trash/safety-copies';
import { ownTrashFolders } from './trash/site';
import { TombstoneStore } from './trash/tombstones';

export interface RegistryOptions {
  env: Environment;
  agents: readonly AgentFactory[];
  log?: Log;
  limits?: Partial<Limits>;
  /** The built `scout.ts`, with which a large search or scan uses a second thread. */
  scoutScript?: string;
  /** Called, whenever the last listing with `watch` is out of date. */
  onChange?: () => void;
}

/** Finishes what a crash interrupted, and the restores that were begun in the system's trash. */
async function catchUp(context: Context, { orStuck = true } = {}): Promise<void> {
  await recoverIfIdle(context, { orStuck });
  await completeReturns(context);
}

export class Registry implements RegistryApi {
  private readonly lasting: Omit<
    Context,
    'config' | 'agents' | 'tombstones' | 'copies' | 'seen' | 'processes' | 'recover' | 'warnings'
  >;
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
      marks: new MarkStore(home),
      schedule: new ScheduleStore(home),
      cache: new ListingCache(home),
      lock: new ProcessLock(path.join(home, 'locks'), env),
    };
    this.watcher = onChange && new ChangeWatcher(onChange, log);
  }

  async list(request: ListRequest = {}): Promise<Listing> {
    const context = await this.context();
    const watcher = request.watch ? this.watcher : undefined;
    if (watcher) await catchUp(context, { orStuck: false });
    // While an agent writes, one such listing follows another.
    if (watcher) context.processes.shareRecentAnswers();
    await watcher?.watchFolders(context, request.state === 'tombstoned' ? [] : context.agents);
    const { catalog, vanished } = await readCatalogWithLosses(
      context,
      agentsToList(context, request),
    );
    const entries = await listEntries(context, catalog, request);
    watcher?.watchActivity(context, entries);
    const listing = listingOf(context, entries, request);
    if (request.advise) listing.warnings.push(...(await adviceOn(context, entries, vanished)));
    if (!watcher) return listing;
    return {
      ...listing,
      pendingCleanups: (await context.tombstones.read()).cleanups
        .filter(({ problem }) => problem)
        .map(describeCleanup),
      atRisk: atRiskAmong(context, entries),
    };
  }

  async listProjects(folders: string[]): Promise<Session[]> {
    const entries = await readProjects(await this.context(), folders);
    return newestFirst(entries).map(({ session }) => session);
  }

  async measure(copies: Copy[]): Promise<(number | null)[]> {
    return measureSessions(await this.context(), copies);
  }

  /** The one session that a reference means. */
  async locate(ref: SessionRef): Promise<Session> {
    return (await locateOne(await this.context(), ref)).entry.session;
  }

  async show(ref: SessionRef): Promise<SessionDetail> {
    return showSession(await this.context(), ref);
  }

  async read(request: ReadRequest, controls: Controls = {}): Promise<ConversationPage> {
    return readPage(await this.context(), request, controls);
  }

  async passage(request: PassageRequest, controls: Controls = {}): Promise<Passage> {
    return readPassage(await this.context(), request, controls);
  }

  async find(request: FindRequest, controls: Controls = {}): Promise<Finds> {
    return findInSession(await this.context(), request, controls);
  }

  async image(request: ImageRequest, controls: Controls = {}): Promise<Image> {
    return readImage(await this.context(), request, controls);
  }

  async excerpt(request: ExcerptRequest, controls: Controls = {}): Promise<string> {
    return readExcerpt(await this.context(), request, controls);
  }

  /** Streams, and so is not for another thread. */
  async *transcribe(request: TranscriptRequest): AsyncGenerator<string> {
    yield* transcribe(await this.context(), request);
  }

  async export(request: ExportRequest, controls: Controls = {}): Promise<string[]> {
    return exportSessions(await this.context(), request, controls);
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

  /** The session that `rename` would change. */
  async planRename(request: RenameRequest): Promise<Session> {
    return (await planRename(await this.context(), request)).session;
  }

  async pin(request: PinRequest): Promise<Session[]> {
    return pinSessions(await this.context(), request);
  }

  async protect(request: ProtectRequest = {}, controls: Controls = {}): Promise<ProtectResult> {
    const context = await this.context();
    await recoverIfIdle(context);
    return protectSessions(context, request, controls);
  }

  /** Moves to the trash, and gives, the protected sessions that have vanished. A listing does so too. */
  async noticeLosses(): Promise<Session[]> {
    return (await readCatalogWithLosses(await this.context(), [])).vanished;
  }

  async claimNews(): Promise<Session[]> {
    return claimNews(await this.context());
  }

  async stakes(): Promise<Stakes> {
    return weighStakes(await this.context());
  }

  async changeSweep(request: SweepRequest, controls: Controls = {}): Promise<SweepResult> {
    return changeSweep(await this.context(), request, controls);
  }

  async storage(filter: Filter = {}): Promise<Storage> {
    return measureStorage(await this.context(), filter);
  }

  async inventory(request: InventoryRequest = {}): Promise<Inventory> {
    return takeInventory(await this.context(), request);
  }

  async suggest(request: SuggestRequest = {}): Promise<Suggestions> {
    return suggestTidying(await this.context(), request);
  }

  async findSecrets(request: ScanRequest = {}, controls: Controls = {}): Promise<SecretScan> {
    return scanForSecrets(await this.context(), request, controls);
  }

  async traceSecrets(values: (string | Secret)[], controls: Controls = {}): Promise<SecretTraces> {
    return traceSecrets(await this.context(), values, controls);
  }

  async dismissSecrets(request: DismissRequest): Promise<void> {
    return dismissSecrets(await this.context(), request);
  }

  redact(request: RedactRequest, controls: Controls = {}): Promise<Result> {
    return this.change((context) => redactSessions(context, request, controls));
  }

  shrink(request: ShrinkRequest, controls: Controls = {}): Promise<Result> {
    return this.change((context) => shrinkSessions(context, request, controls));
  }

  relink(request: RelinkRequest, controls: Controls = {}): Promise<Result> {
    return this.change((context) => relinkProject(context, request, controls));
  }

  async likenesses(request: LikenessRequest): Promise<Likeness[]> {
    return findLikenesses(await this.context(), request);
  }

  undo(request: UndoRequest = {}, controls: Controls = {}): Promise<Result> {
    return this.change((context) => undoLast(context, request, controls));
  }

  pack(request: PackRequest, controls: Controls = {}): Promise<Result> {
    return this.change((context) => packSessions(context, request, controls));
  }

  async inspectPack(file: string, controls: Controls = {}): Promise<PackSummary> {
    return inspectPack(await this.context(), file, controls);
  }

  unpack(request: UnpackRequest, controls: Controls = {}): Promise<Result> {
    return this.change((context) => unpackSessions(context, request, controls));
  }

  retain(_request?: undefined, controls: Controls = {}): Promise<Result> {
    return this.change((context) => applyRetention(context, controls));
  }

  async approvedRetention(): Promise<number | undefined> {
    return approvedDays(await this.context());
  }

  delete(request: DeleteRequest, controls: Controls = {}): Promise<Result> {
    return this.change((context) => deleteSessions(context, request, controls));
  }

  schedule(request: ScheduleRequest, controls: Controls = {}): Promise<Result> {
    return this.change((context) => scheduleDelete(context, request, controls));
  }

  async deleteScheduled(): Promise<Result> {
    if (await this.hasScheduled()) return this.change(deleteScheduled);
    return resultOf('not_needed', [], []);
  }

  async hasScheduled(): Promise<boolean> {
    return (await this.lasting.schedule.read()).scheduled.length > 0;
  }

  restore(request: SessionRef[] | RestoreRequest, controls: Controls = {}): Promise<Result> {
    const whole = Array.isArray(request) ? { select: request } : request;
    return this.change((context) => restoreSessions(context, whole, controls));
  }

  purge(request: PurgeRequest, controls: Controls = {}): Promise<Result> {
    return this.change((context) => purgeSessions(context, request, controls));
  }

  async doctor(): Promise<Diagnosis> {
    const context = await this.context();
    await catchUp(context);
    return diagnose(context);
  }

  async maintain(): Promise<void> {
    const context = await this.context();
    await catchUp(context);
    await retryCleanups(context, 'due');
    await retryRewrites(context, 'due');
    await renewPinned(context).catch((error: unknown) => context.warnings.add(messageOf(error)));
    await keepReserve(context.home).catch(() => undefined);
    for (const warning of context.warnings) context.log('warn', warning);
  }

  async storeVariables(): Promise<Record<string, string>> {
    const { agents } = await this.context();
    const read = agents.flatMap(({ stores }) => Object.entries(stores.variables));
    return Object.fromEntries(read.flatMap(([name, value]) => (value ? [[name, value]] : [])));
  }

  configure({ key, value }: { key: ConfigKey; value: unknown }): Promise<void> {
    const { env, lock, limits } = this.lasting;
    return lock.hold({ waitMs: limits.lockWaitMs }, () => writeConfigKey(env, key, value));
  }

  async trashSetting(): Promise<TrashSetting> {
    return checkTrashSetting(await this.context());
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
    if (result.outcomes.length > 0) await noteHostname(context.env);
    for (const { outcome, agent = '?', sessionId, code } of result.outcomes) {
      context.log(
        code ? 'warn' : 'info',
        `${agent} ${JSON.stringify(sessionId)}: ${code ?? outcome}`,
      );
    }
    return context.warnings.size > 0 ? { ...result, warnings: [...context.warnings] } : result;
  }

  private async context(): Promise<Context> {
    const env = await withHostnames(this.lasting.env);
    const read = await readConfig(env).catch((error: unknown) => error as RegistryError);
    const [config, configError] = read instanceof RegistryError ? [DEFAULT_CONFIG, read] : [read];
    const processes = new ProcessSnapshot(env.processes, env.platform);
    const setup = { env, processes, extraRoots: config.extraRoots };
    const agents = this.options.agents.map((create) => create(setup));
    const user = { env, home: this.lasting.home, agents };
    const context: Context = {
      ...this.lasting,
      env,
      seen: new SeenPlaces(env),
      config,
      configError,
      processes,
      agents,
      tombstones: new TombstoneStore(user.home, () => ownTrashFolders(context), user),
      copies: new CopyStore(user),
      recover: () => recover(context),
      warnings: new Set(configError && [configError.message]),
    };
    return context;
  }
}
