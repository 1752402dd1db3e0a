import { findNodeAtLocation, parse, parseTree } from 'jsonc-parser';
import { fs } from '../../system/fs';
import { parseJson, parseObject } from '../../system/json';
import { FileEnds } from '../../system/jsonl-window';
import { replacingStart, type Replacement } from './moving';

// For a transcript that is one JSON object, whose short members stand before its messages.

const HEAD_BYTES = 16 * 1024;

function startOf(file: string, size: number): string {
  using ends = new FileEnds(file, size);
  return ends.head(HEAD_BYTES).bytes.toString('utf8');
}

/** As much as its start tells. `isWhole` says that this is all of the file, and that it is sound. */
export function documentHead(file: string, size: number): { value: unknown; isWhole: boolean } {
  const start = startOf(file, size);
  const whole = parseObject(start);
  return { value: whole ?? parse(start), isWhole: whole !== undefined };
}

export interface HeadMember {
  text: string;
  /** Gives it another text. All else keeps its bytes. */
  replacing(text: string): Replacement[];
}

/** `undefined` unless the start has all of a string of this name. */
export async function headMember(file: string, name: string): Promise<HeadMember | undefined> {
  const start = startOf(file, (await fs.stat(file)).size);
  const root = parseTree(start);
  const { offset = 0, length = 0 } = (root && findNodeAtLocation(root, [name])) ?? {};
  const text = parseJson(start.slice(offset, offset + length));
  if (typeof text !== 'string') return undefined;
  const bytes = Buffer.from(start.slice(0, offset + length));
  return {
    text,
    replacing: (next) => replacingStart(file, bytes, start.slice(0, offset) + JSON.stringify(next)),
  };
}
