import path from 'node:path';
import { filesIn } from '../../system/files';
import { textAt, type JsonObject } from '../../system/json';
import { readChunks, recordsIn, upToScanLimit, wordsIn } from '../../system/lines';
import type { Store } from '../kit/description';
import type { CopilotSession } from './list';
import { eventsOf, tempOf } from './places';

export const MARK = '-copilot-tool-output-';
const SAVED_TO = new RegExp(`Saved to: (.{1,4096}?\\d${MARK}[\\w-]+\\.txt)`, 'g');

/** The oversized tool output in our temp folder, by name. A CLI that exits removes its own. */
export async function outputsInTemp(store: Store): Promise<Map<string, string>> {
  const temp = tempOf(store);
  const files = temp === undefined ? [] : await filesIn(temp).catch(() => []);
  return new Map(
    files.filter((file) => file.includes(MARK)).map((file) => [path.basename(file), file]),
  );
}

/** Where an event log says that its tools' output was saved. These paths are not to be trusted. */
export async function savedOutputs(events: string): Promise<Set<string>> {
  const paths = new Set<string>();
  for await (const event of recordsIn(upToScanLimit(readChunks(events)), MARK)) {
    for (const file of outputsNamedBy(event)) paths.add(file);
  }
  return paths;
}

export function outputsNamedBy(event: JsonObject): string[] {
  if (event.type !== 'tool.execution_complete') return [];
  const result = textAt(event, 'data', 'result', 'content') ?? '';
  return Array.from(result.matchAll(SAVED_TO), ([, file = '']) => file);
}

/** Those of the files that a live session names, as a fork does. */
export async function outputsInUse(
  files: readonly string[],
  live: readonly CopilotSession[],
): Promise<Set<string>> {
  const unused = new Set(files.map((file) => path.basename(file)));
  for (const { location } of live) {
    for (const name of await wordsIn(eventsOf(location), [...unused])) unused.delete(name);
  }
  return new Set(files.filter((file) => !unused.has(path.basename(file))));
}
