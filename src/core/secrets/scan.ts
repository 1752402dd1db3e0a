import { uniqueBy } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { OutsideReader } from '../../system/outside-reader';
import { filesToScout, startScanScout, type ScanScout } from '../../system/scout';
import { candidatesIn } from '../../system/secrets/candidates';
import { keyOf, type Secret } from '../../system/secrets/secret';
import { ValueFinder } from '../../system/secrets/value-finder';
import { turnTaker } from '../../system/time';
import type { Catalog } from '../catalog/catalog';
import type { Entry } from '../catalog/entry';
import { partsOfLive } from '../catalog/footprints';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
import { linesInStore } from '../parts/lines';
import { dismissalTest } from './dismissals';
import { storedTextOf } from './stored-text';

/** Each run of the rules has a fixed cost, so it waits for this much text, or this long. */
const BATCH = { characters: 128 * 1024, ms: 100, bytes: 5e6 };

/** What has been read of one session, and waits for the rules. */
interface Waiting {
  entry: Entry;
  candidates: string;
  secrets: Secret[];
}

export class Scan {
  scanned = 0;
  readonly dismissed = new Set<string>();
  /** The sessions that could not be read, each with the reason. */
  readonly failures = new Map<Entry, string>();
  /** Of the person's own values. */
  readonly finder: ValueFinder;
  private readonly isDismissed: (value: string) => boolean;
  private readonly takeTurn = turnTaker();
  private readonly waiting: Waiting[] = [];
  private characters = 0;

  /** With `onlyOwn`, the rules do not run. */
  constructor(
    private readonly context: Context,
    private readonly controls: Controls,
    own: readonly Secret[],
    private readonly onlyOwn = false,
  ) {
    this.finder = new ValueFinder(own);
    this.isDismissed = dismissalTest(context);
  }

  /** Gives each session that holds secrets, soon after it is read. A cancel ends it early. */
  async *through(catalog: Catalog, entries: readonly Entry[]): AsyncGenerator<[Entry, Secret[]]> {
    const { context, controls } = this;
    const footprints = await partsOfLive(context, catalog, entries);
    // A session's lines of a shared history repeat its transcript. In leftovers they are all there is.
    const lines = await linesInStore(
      [...footprints].filter(([entry]) => entry.stored && entry.leftovers),
    );
    const count = counter(controls, 'Scanning', entries.length);
    using reader = new OutsideReader(controls.signal);
    using scout = await this.scoutFor(entries);
    let since = performance.now();
    for (const entry of entries) {
      // What has been found must not wait for a large session.
      if (entry.session.bytes > BATCH.bytes) yield* this.findings();
      try {
        await this.read(
          entry,
          storedTextOf(context, reader, entry, {
            parts: footprints.get(entry),
            lines: lines.get(entry),
            scout,
          }),
        );
        if (entry.stored && !footprints.has(entry)) throw new Error('its files cannot be found');
        this.scanned++;
      } catch (error) {
        if (controls.signal?.aborted) break;
        const { agentName, sessionId } = entry.session;
        this.failures.set(entry, messageOf(error));
        context.warnings.add(`${agentName}: ${sessionId} was not scanned: ${messageOf(error)}`);
      }
      count();
      if (performance.now() - since < BATCH.ms) continue;
      yield* this.findings();
      since = performance.now();
    }
    yield* this.findings();
  }

  /** It knows nothing of the person's own values. */
  private async scoutFor(entries: readonly Entry[]): Promise<ScanScout | undefined> {
    const { scoutScript } = this.context;
    const files = filesToScout(entries.flatMap(({ stored }) => stored ?? []));
    const isUseful = scoutScript && files.length > 0 && this.finder.secrets.length === 0;
    return isUseful ? startScanScout(scoutScript, files) : undefined;
  }

  private candidatesIn(block: Buffer, { secrets }: Waiting): string {
    for (const secret of new Set(this.finder.secretsIn(block))) secrets.push(secret);
    return this.onlyOwn ? '' : candidatesIn(block);
  }

  private async read(entry: Entry, blocks: ReturnType<typeof storedTextOf>): Promise<void> {
    const own: Waiting = { entry, candidates: '', secrets: [] };
    this.waiting.push(own);
    for await (const block of blocks) {
      const candidates = Buffer.isBuffer(block) ? this.candidatesIn(block, own) : block.candidates;
      own.candidates += candidates;
      if ((this.characters += candidates.length) >= BATCH.characters) await this.runRules();
      await this.takeTurn();
      this.controls.signal?.throwIfAborted();
    }
  }

  private async runRules(): Promise<void> {
    if (this.characters === 0) return;
    const { secretsInEach } = await import('../../system/secrets/rules');
    const found = await secretsInEach(this.waiting.map(({ candidates }) => candidates));
    for (const [index, own] of this.waiting.entries()) {
      own.candidates = '';
      for (const secret of found[index] ?? []) {
        if (this.isDismissed(secret.value)) this.dismissed.add(secret.value);
        else own.secrets.push(secret);
      }
    }
    this.characters = 0;
  }

  private async *findings(): AsyncGenerator<[Entry, Secret[]]> {
    await this.runRules();
    for (const { entry, secrets } of this.waiting.splice(0))
      if (secrets.length > 0) yield [entry, uniqueBy(secrets, keyOf)];
  }
}
