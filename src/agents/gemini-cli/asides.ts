import path from 'node:path';
import type { Source } from '../../model/message';
import { groupBy, once, uniqueBy } from '../../system/collections';
import { entryAt } from '../../system/files';
import { readRecords } from '../../system/lines';
import { filesBelow } from '../../system/trees';
import { textAside } from '../kit/asides';
import type { Aside } from '../kit/description';
import { oncePerStore } from '../kit/stores';
import type { Transcript } from './actions';
import { messagesOf, transcriptsOf } from './conversation';
import type { GeminiSession } from './list';
import { stemOf } from './places';
import { sideFileFinder } from './side-files';

/** Masking ends a file's name with a few random characters. */
const MAY_BE_MASKED = /_[a-z0-9]{3,8}\.txt$/;
const MASKED_NAME = /[\w-]+\.txt(?=\\n<\/tool_output_masked>)/g;

const sideFilesIn = oncePerStore(() => sideFileFinder());

/** Its subagents' transcripts, and the tool output that was too long for a transcript. */
export async function* asides(source: Source<GeminiSession>): AsyncGenerator<Aside> {
  const { sessionId, live, trashed, sieve } = source;
  const paths = live ? (await sideFilesIn(live.store)(live)).files : trashed.ownFiles;
  const filesIn = async (parent: string): Promise<string[]> => {
    const files: string[] = [];
    for (const folder of paths) {
      if (path.basename(path.dirname(folder)) !== parent || stemOf(folder)) continue;
      for await (const file of filesBelow(source.locate(folder))) files.push(file);
    }
    return files;
  };
  const subagents = (await filesIn('chats')).map((file) => ({ name: file, file }));
  const idOf = ({ name }: Transcript): string => path.basename(name).replace(/\.json.*/, '');
  for (const [subagent, copies] of groupBy(subagents, idOf))
    yield { subagent, ids: [subagent, sessionId], messages: () => messagesOf(source, copies) };

  const masked = once(() => maskedIn([...transcriptsOf(source), ...subagents]));
  for (const file of await withoutCopies(await filesIn('tool-outputs'))) {
    const aside = textAside(file, file, sieve);
    yield {
      ...aside,
      ids: [sessionId],
      async *messages() {
        for await (const said of aside.messages()) {
          if (MAY_BE_MASKED.test(file) && (await masked()).has(path.basename(file))) return;
          yield said;
        }
      },
    };
  }
}

/** Gemini has copied the files of a hash-named folder into the named one. */
async function withoutCopies(files: readonly string[]): Promise<string[]> {
  const keys = new Map<string, string>();
  for (const file of files) keys.set(file, `${path.basename(file)} ${(await entryAt(file))?.size}`);
  return uniqueBy(files, (file) => keys.get(file));
}

/** The files into which a patch moved old results. The records before the patch still hold them. */
async function maskedIn(transcripts: readonly Transcript[]): Promise<Set<string>> {
  const names = new Set<string>();
  for (const { file } of transcripts) {
    for await (const { $patch } of readRecords(file, 'tool_output_masked'))
      for (const name of JSON.stringify($patch ?? null).match(MASKED_NAME) ?? []) names.add(name);
  }
  return names;
}
