import type { Resumption } from '../model/message';
import type { Listing, Result, SearchResult, Session, SessionDetail } from '../model/result';
import type { Secret } from '../system/secrets/secret';
import type { Copy } from './catalog/entry';
import type { ListRequest } from './catalog/list';
import type { Filter, SessionRef } from './catalog/select';
import type { ConfigKey } from './config-keys';
import type { Controls } from './controls';
import type { DeleteRequest } from './delete/request';
import type { ScheduleRequest } from './delete/when-closed';
import type { Diagnosis } from './doctor';
import type { Likeness, LikenessRequest } from './move/likeness';
import type { PackRequest } from './move/pack';
import type { RelinkRequest } from './move/relink';
import type { UndoRequest } from './move/undo';
import type { PackSummary, UnpackRequest } from './move/unpack';
import type { PinRequest } from './protect/pin';
import type { ProtectRequest, ProtectResult } from './protect/protect';
import type { Stakes } from './protect/stakes';
import type { SweepRequest, SweepResult } from './protect/sweeps';
import type { PurgeRequest } from './purge/purge';
import type { ExportRequest } from './read/export';
import type { FindRequest, Finds } from './read/find';
import type { ExcerptRequest, Image, ImageRequest } from './read/one-message';
import type { Passage, PassageRequest } from './read/passage';
import type { ConversationPage, ReadRequest } from './read/read';
import type { RestoreRequest } from './restore/restore';
import type { RedactRequest } from './rewrite/choose';
import type { Renamed, RenameRequest } from './rewrite/rename';
import type { ShrinkRequest } from './rewrite/shrink';
import type { SearchRequest } from './search/search';
import type { DismissRequest } from './secrets/dismissals';
import type { ScanRequest, SecretScan } from './secrets/find';
import type { SecretTraces } from './secrets/trace';
import type { Inventory, InventoryRequest } from './tidy/inventory';
import type { Storage } from './tidy/storage';
import type { Suggestions, SuggestRequest } from './tidy/suggest';
import type { TrashSetting } from './trash/check-setting';

/** What every surface calls. Requests and results are plain data, so they can cross threads. */
export interface RegistryApi {
  list(request: ListRequest): Promise<Listing>;
  /** Some of the live sessions of these projects, much sooner than `list`. */
  listProjects(folders: string[]): Promise<Session[]>;
  /** The whole size of each of these live sessions, or `null` where it cannot be had. */
  measure(copies: Copy[]): Promise<(number | null)[]>;
  show(ref: SessionRef): Promise<SessionDetail>;
  /** A little of a conversation, masked, for a model. */
  passage(request: PassageRequest, controls?: Controls): Promise<Passage>;
  read(request: ReadRequest, controls?: Controls): Promise<ConversationPage>;
  /** The messages of one session that have a text. */
  find(request: FindRequest, controls?: Controls): Promise<Finds>;
  image(request: ImageRequest, controls?: Controls): Promise<Image>;
  excerpt(request: ExcerptRequest, controls?: Controls): Promise<string>;
  /** Resolves to the files that it wrote. */
  export(request: ExportRequest, controls?: Controls): Promise<string[]>;
  search(request: SearchRequest, controls?: Controls): Promise<SearchResult>;
  resumption(ref: SessionRef): Promise<Resumption>;
  rename(request: RenameRequest): Promise<Renamed>;
  pin(request: PinRequest): Promise<Session[]>;
  /** Brings the safety copies up to date. With nothing to protect, it costs next to nothing. */
  protect(request: ProtectRequest, controls?: Controls): Promise<ProtectResult>;
  /** The sessions that have come to the trash from their safety copies. Each is given only once. */
  claimNews(): Promise<Session[]>;
  stakes(): Promise<Stakes>;
  /** After a yes, turns off an agent's own sweep, or takes that back. */
  changeSweep(request: SweepRequest, controls?: Controls): Promise<SweepResult>;
  storage(filter: Filter): Promise<Storage>;
  inventory(request: InventoryRequest): Promise<Inventory>;
  suggest(request: SuggestRequest): Promise<Suggestions>;
  findSecrets(request: ScanRequest, controls?: Controls): Promise<SecretScan>;
  /** Looks for these values in every file of every store, and in the trash. */
  traceSecrets(values: (string | Secret)[], controls?: Controls): Promise<SecretTraces>;
  /** Leaves false alarms out of later scans and redactions. They stay masked. */
  dismissSecrets(request: DismissRequest): Promise<void>;
  /** After a yes, overwrites secrets in all that a purge would reach. */
  redact(request: RedactRequest, controls?: Controls): Promise<Result>;
  /** After a yes, drops old images and long tool output. The original goes to the trash. */
  shrink(request: ShrinkRequest, controls?: Controls): Promise<Result>;
  /** After a yes, gives the sessions in and below a folder, and its project memory, to another. */
  relink(request: RelinkRequest, controls?: Controls): Promise<Result>;
  /** The candidates that look like a project whose folder is gone. */
  likenesses(request: LikenessRequest): Promise<Likeness[]>;
  /** Takes back the last delete or relink. */
  undo(request: UndoRequest, controls?: Controls): Promise<Result>;
  /** Writes sessions into an archive. It asks only if they hold secrets. */
  pack(request: PackRequest, controls?: Controls): Promise<Result>;
  /** What an archive holds, and which of its projects are not here. */
  inspectPack(file: string, controls?: Controls): Promise<PackSummary>;
  unpack(request: UnpackRequest, controls?: Controls): Promise<Result>;
  /** Applies `retentionDays`. Until the person has agreed to its value, it asks. */
  retain(request?: undefined, controls?: Controls): Promise<Result>;
  /** The period of retention that the person has last agreed to. */
  approvedRetention(): Promise<number | undefined>;
  delete(request: DeleteRequest, controls?: Controls): Promise<Result>;
  /** After a yes, has a session go to the trash once it has closed. A restore cancels that. */
  schedule(request: ScheduleRequest, controls?: Controls): Promise<Result>;
  /** Moves the scheduled sessions that have closed. With none scheduled, it costs next to nothing. */
  deleteScheduled(): Promise<Result>;
  restore(request: SessionRef[] | RestoreRequest, controls?: Controls): Promise<Result>;
  purge(request: PurgeRequest, controls?: Controls): Promise<Result>;
  doctor(): Promise<Diagnosis>;
  /** Finishes interrupted work, retries the cleanups that are due and renews pinned sessions. Call it at start. */
  maintain(): Promise<void>;
  /** The variables that are set and lead to a store. */
  storeVariables(): Promise<Record<string, string>>;
  configure(setting: { key: ConfigKey; value: unknown }): Promise<void>;
  trashSetting(): Promise<TrashSetting>;
}
