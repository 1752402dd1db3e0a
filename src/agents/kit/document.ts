import type { Source } from '../../model/message';
import { readJson } from '../../system/files';
import { isObject, parseObject, type JsonObject } from '../../system/json';
import { siftText, type Sieve } from '../../system/sift';

type Reading = Pick<Source, 'sieve' | 'trail'>;

/**
 * As `recordsOf`, for a transcript that is one JSON object, indented by two. If it cannot be parsed, this
 * gives the items of its lists in its place.
 */
export async function* documentIn(source: Reading, file: string): AsyncGenerator<JsonObject> {
  if (source.sieve && !(await anyPasses([file], source.sieve))) return;
  const document = await readJson(file);
  if (isObject(document)) yield document;
  else yield* salvage(source, file);
}

/** For a transcript that is read whole or not at all: whether a search needs any of these files. */
export async function anyPasses(files: readonly string[], sieve: Sieve): Promise<boolean> {
  for (const file of files) for await (const _text of siftText(file, sieve)) return true;
  return false;
}

/** The whole messages of a document that is torn or too large to parse, found by their indentation. */
async function* salvage({ trail }: Reading, file: string): AsyncGenerator<JsonObject> {
  let lines: string[] | undefined;
  for await (const text of siftText(file)) {
    for (const line of text.split(/\r?\n/)) {
      if (line === '    {') lines = [];
      else if (!line.startsWith('    }')) lines?.push(line);
      else {
        const message = lines && parseObject(`{${lines.join('')}}`);
        if (message) yield message;
        else if (trail) trail.damaged++;
        lines = undefined;
      }
    }
  }
  if (lines && trail) trail.damaged++;
}
