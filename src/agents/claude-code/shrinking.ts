import path from 'node:path';
import type { Slimming } from '../../model/part';
import { entryAt } from '../../system/files';
import { isObject, listAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { readChunks, recordOf, splitLines } from '../../system/lines';
import { isBelow } from '../../system/paths';
import { formatBytes } from '../../system/text';
import { sideFolderOf, type ClaudeSession } from './list';

/** One turn can run for hours. So of the last turns, only the last calls or bytes stay, whichever is more. */
const KEPT = { turns: 3, results: 12, bytes: 5e6 };
/** Tool output beyond this many characters is cut to its two ends. */
const LONGEST_OUTPUT = 16_000;
const KEPT_END = 1000;
/** Smaller ones are icons, and not worth a note. */
const SMALLEST_IMAGE = 1000;
const ONE_PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';
const OUTPUT_NAME = /tool-results[\\/]+([\w.-]+)/g;

const noteOn = (what: string, length: number): string =>
  `[${what} of ${formatBytes(length)} removed to shrink this session]`;

/** What the person typed, as against a tool's result or the agent's own notes, which are `user` too. */
function beginsTurn(record: JsonObject): boolean {
  if (record.type !== 'user' || record.isMeta || record.isSidechain || record.isCompactSummary)
    return false;
  const content = valueAt(record, 'message', 'content');
  if (typeof content === 'string')
    return !/^\s*<(?:command-|local-command-|task-notification)/.test(content);
  return !listAt(record, 'message', 'content').some(
    (block) => valueAt(block, 'type') === 'tool_result',
  );
}

/** A prompt or a tool's result. */
interface Step {
  offset: number;
  time: number;
  isPrompt: boolean;
  /** The files of tool output that it names. */
  outputs: string[];
}

/** When the part that stays began, and the files of tool output that it names. */
async function keptPartOf(transcript: string): Promise<{ since: number; outputs: Set<string> }> {
  const steps: Step[] = [];
  let offset = 0;
  for await (const lines of splitLines(readChunks(transcript))) {
    for (const line of lines) {
      const record = line.bytes.includes('"user"') ? recordOf(line) : undefined;
      const time = record?.type === 'user' ? timeAt(record, 'timestamp') : undefined;
      if (record && time !== undefined)
        steps.push({ offset, time, isPrompt: beginsTurn(record), outputs: [] });
      offset += line.bytes.length;
      if (!line.bytes.includes('tool-results')) continue;
      for (const [, name = ''] of line.bytes.toString('latin1').matchAll(OUTPUT_NAME))
        steps.at(-1)?.outputs.push(name);
    }
  }
  const startOf = (isPrompt: boolean, count: number): number =>
    steps.filter((step) => step.isPrompt === isPrompt).at(-count)?.offset ?? 0;
  const start = Math.max(
    startOf(true, KEPT.turns),
    Math.min(startOf(false, KEPT.results), offset - KEPT.bytes),
  );
  const kept = steps.filter((step) => step.offset >= start);
  return { since: kept[0]?.time ?? 0, outputs: new Set(kept.flatMap(({ outputs }) => outputs)) };
}

function cutOutput(text: string): string {
  if (text.length <= LONGEST_OUTPUT) return text;
  const note = noteOn('Output', text.length - 2 * KEPT_END);
  return `${text.slice(0, KEPT_END)}\n${note}\n${text.slice(-KEPT_END)}`.toWellFormed();
}

/** Keeps every shape, which Claude Code's screen relies on. Text is cut only inside tool output. */
function slimmed(value: unknown, isOutput: boolean): unknown {
  if (typeof value === 'string') return isOutput ? cutOutput(value) : value;
  if (Array.isArray(value)) return value.map((each) => slimmed(each, isOutput));
  if (!isObject(value) || value.type === 'thinking' || value.type === 'tool_use') return value;
  const data = valueAt(value, 'source', 'data');
  if (
    valueAt(value, 'source', 'type') === 'base64' &&
    typeof data === 'string' &&
    data.length > SMALLEST_IMAGE
  )
    return {
      type: 'text',
      text: noteOn(value.type === 'image' ? 'An image' : 'A document', 0.75 * data.length),
    };
  // The screen's own copy of an image, or one that was attached. The latter is sent, and must not be empty.
  if (typeof value.base64 === 'string' && String(value.type).startsWith('image/'))
    return { ...value, type: 'image/png', base64: ONE_PIXEL };
  const members = Object.entries(value).map(([name, member]) => {
    if (isOutput && name === 'base64' && typeof member === 'string') return [name, ''];
    return [
      name,
      slimmed(member, isOutput || name === 'toolUseResult' || value.type === 'tool_result'),
    ];
  });
  return Object.fromEntries(members);
}

async function cutFile(file: string): Promise<Slimming[]> {
  const size = (await entryAt(file))?.size ?? 0;
  if (size <= LONGEST_OUTPUT) return [];
  const endAt = async (start: number): Promise<string> => {
    for await (const chunk of readChunks(file, start)) return chunk.toString('utf8', 0, KEPT_END);
    return '';
  };
  const text = `${await endAt(0)}\n${noteOn('Output', size - 2 * KEPT_END)}\n${await endAt(size - KEPT_END)}`;
  return [
    { path: file, text: file.endsWith('.json') ? JSON.stringify([{ type: 'text', text }]) : text },
  ];
}

export async function shrink(
  { location }: ClaudeSession,
  files: readonly string[],
): Promise<Slimming[]> {
  const { since, outputs } = await keptPartOf(location);
  const slim = (record: JsonObject): JsonObject | undefined =>
    (timeAt(record, 'timestamp') ?? Infinity) < since
      ? (slimmed(record, false) as JsonObject)
      : undefined;
  const slimmings: Slimming[] = [];
  for (const file of files) {
    const isOutput = isBelow(path.join(sideFolderOf(location), 'tool-results'), file);
    if (file === location || /^agent-.+\.jsonl$/.test(path.basename(file)))
      slimmings.push({ path: file, slim });
    else if (isOutput && /\.(?:txt|json)$/.test(file) && !outputs.has(path.basename(file)))
      slimmings.push(...(await cutFile(file)));
  }
  return slimmings;
}
