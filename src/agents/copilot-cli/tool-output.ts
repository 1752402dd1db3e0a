import path from 'node:path';
import { textAt, type JsonObject } from '../../system/json';
import type { Store } from '../kit/description';
import { TempFiles, type TempFileKind } from '../kit/temp-files';

export const MARKER = '-copilot-tool-output-';
const SAVED_TO = new RegExp(`Saved to: (.{1,4096}?\\d${MARKER}[\\w-]+\\.txt)`, 'g');

const TOOL_OUTPUT: TempFileKind = {
  marker: MARKER,
  namedBy(event) {
    if (event.type !== 'tool.execution_complete') return [];
    const result = textAt(event, 'data', 'result', 'content') ?? '';
    return Array.from(result.matchAll(SAVED_TO), ([, file = '']) => file);
  },
};

export function outputNamesIn(event: JsonObject): string[] {
  return TOOL_OUTPUT.namedBy(event).map((file) => path.basename(file));
}

/** Oversized tool output. A CLI that exits removes its own. */
export function outputsInTemp(store: Store): Promise<TempFiles> {
  return TempFiles.find(store, TOOL_OUTPUT);
}
