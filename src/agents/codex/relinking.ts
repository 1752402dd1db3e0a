import { Immovable, type Relinker, type Step } from '../../model/moving';
import { memoize } from '../../system/collections';
import { fs } from '../../system/fs';
import { isObject, textAt, valueAt, type JsonObject } from '../../system/json';
import { withMember } from '../../system/json-document';
import { FileEnds } from '../../system/jsonl-window';
import { LONGEST_SCAN } from '../../system/lines';
import { followMove } from '../../system/moved-paths';
import { isPacked } from '../../system/zstd';
import { appending, firstLineOf, replacingStart, type Replacement } from '../kit/moving';
import { findDatabases } from './databases';
import type { CodexSession } from './list';

// Codex has a thread's folder in four places. The picker goes by the row; a scan mends the row from the
// last settings, and filters by the first line; `resume --last` goes by the last turn's context.

const FIRST_TAIL = 64 * 1024;
const ROOTS = ['runtime_workspace_roots', 'workspace_roots'];

export function relinker(): Relinker<CodexSession> {
  const databasesOf = memoize(findDatabases);
  return {
    async session({ sessionId: id, segments, store, isUnindexed, cwd: former }, _parts, cwd) {
      if (segments.some(({ path }) => isPacked(path)))
        throw new Immovable('Its rollout is compressed. Resume it once, which unpacks it.');
      const steps: Step[] = await rolloutSteps(
        segments.map(({ path }) => path),
        cwd,
      );
      if (isUnindexed && steps.length === 0 && former !== cwd)
        throw new Immovable(
          `It has no room for the new folder. From there, run: codex resume ${id}`,
        );
      for (const { path, kind } of await databasesOf(store))
        if (kind === 'state')
          steps.push({ does: 'update', path, table: 'threads', set: { cwd }, where: { id } });
      return { steps };
    },
  };
}

/** For one thread's rollouts, oldest first. No byte of them moves: forks and rows hold their offsets. */
export async function rolloutSteps(files: readonly string[], cwd: string): Promise<Replacement[]> {
  const steps = await lastRecordsFor(files, cwd);
  for (const file of files) steps.push(...(await firstLineFor(file, cwd)));
  return steps;
}

/** The line stays as it is if the new path does not fit into its length. */
async function firstLineFor(file: string, cwd: string): Promise<Replacement[]> {
  const { bytes, record } = await firstLineOf(file, false);
  const meta = record?.type === 'session_meta' ? record.payload : undefined;
  if (!isObject(meta) || meta.cwd === cwd) return [];
  const roots = ['payload', 'runtime_workspace_roots'];
  const line = withMember(bytes.toString('utf8').trimEnd(), ['payload', 'cwd'], cwd);
  // The later settings have the roots too, so they can make room.
  const fitting = [inFolder(meta, cwd).runtime_workspace_roots, undefined]
    .map((value) => withMember(line, roots, value))
    .find((text) => Buffer.byteLength(text) < bytes.length);
  // Before forks held offsets, nothing did.
  const isLegacy = (textAt(meta, 'history_mode') ?? 'legacy') === 'legacy';
  if (isLegacy && record?.ordinal === undefined) return replacingStart(file, bytes, `${line}\n`);
  if (fitting === undefined) return [];
  const padding = ' '.repeat(bytes.length - Buffer.byteLength(fitting) - 1);
  return replacingStart(file, bytes, `${fitting}${padding}\n`);
}

/** Repeats the last settings and the last turn's context with the new folder, as a resume there would. */
async function lastRecordsFor(files: readonly string[], cwd: string): Promise<Replacement[]> {
  const newest = files.at(-1) ?? '';
  const settings = await lastRecordIn(files, 'thread_settings_applied');
  const context = await lastRecordIn(files, 'turn_context');
  const records: JsonObject[] = [];
  const applied = valueAt(settings, 'payload', 'thread_settings');
  if (isObject(settings?.payload) && isObject(applied) && applied.cwd !== cwd)
    records.push({
      ...settings,
      payload: { ...settings.payload, thread_settings: inFolder(applied, cwd) },
    });
  if (isObject(context?.payload) && context.payload.cwd !== cwd)
    records.push({ ...context, payload: inFolder(context.payload, cwd) });
  const { timestamp, ordinal } = (await lastRecordIn([newest])) ?? {};
  // The last record's time, so that the thread does not seem to have been used.
  const placed = records.map((record, index) => ({
    ...record,
    timestamp,
    ordinal: typeof ordinal === 'number' ? ordinal + index + 1 : undefined,
  }));
  return appending(newest, placed);
}

function inFolder(settings: JsonObject, cwd: string): JsonObject {
  const follow = (root: unknown): unknown =>
    followMove(textAt(settings, 'cwd') ?? cwd, cwd, String(root)) ?? root;
  const roots = ROOTS.flatMap((name) => {
    const list = settings[name];
    return Array.isArray(list) ? [[name, list.map(follow)] as const] : [];
  });
  return { ...settings, cwd, ...Object.fromEntries(roots) };
}

/** `type` is a record's or its payload's. Without one, any record counts. */
async function lastRecordIn(
  files: readonly string[],
  type?: string,
): Promise<JsonObject | undefined> {
  const pick = (record: JsonObject): JsonObject | undefined =>
    !type || record.type === type || textAt(record, 'payload', 'type') === type
      ? record
      : undefined;
  for (const file of files.toReversed()) {
    using ends = new FileEnds(file, (await fs.stat(file)).size);
    for (let length = FIRST_TAIL; length <= LONGEST_SCAN; length *= 8) {
      const tail = ends.tail(length);
      const found = tail.last(`"${type ?? 'type'}"`, pick);
      if (found) return found;
      if (tail.whole) break;
    }
  }
  return undefined;
}
