import type { Source } from '../../model/message';
import { readJson } from '../../system/files';
import { isObject, parseObject, type JsonObject } from '../../system/json';
import { siftText, type Sieve } from '../../system/sift';

/** As `recordsOf`, for a transcript that is one JSON object. */
export async function* documentIn(source: Source, file: string): AsyncGenerator<JsonObject> {
  if (source.sieve && !(await passes(file, source.sieve))) return;
  const document = await readJson(file);
  if (isObject(document)) yield document;
  else yield* salvage(source, file);
}

async function passes(file: string, sieve: Sieve): Promise<boolean> {
  for await (const _text of siftText(file, sieve)) return true;
  return false;
}

/** The whole messages of a document that is torn or too large to parse, found by their indentation. */
async function* salvage({ trail }: Source, file: string): AsyncGenerator<JsonObject> {
  let lines: string[] | undefined;
  for await (const text of siftText(file)) {
    for (const line of text.split('\n')) {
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
