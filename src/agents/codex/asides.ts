import path from 'node:path';
import type { Source } from '../../model/message';
import { entriesOf, exists } from '../../system/files';
import { readChunks } from '../../system/lines';
import type { Sieve } from '../../system/sift';
import { filesBelow } from '../../system/trees';
import { textAside } from '../kit/asides';
import type { Aside, Said } from '../kit/description';
import { imageInFile, imageTypeOf, trashedFiles } from '../kit/messages';
import { surveyor } from '../kit/records';
import { oncePerStore } from '../kit/stores';
import { familyOf } from './history';
import type { CodexSession } from './list';
import { subagentMessages } from './messages';
import { isSent, mentionsIn, pasteNamesIn } from './pastes';
import { pastesOf, storeOfRollout, type CodexStore } from './places';
import { keptPasteNames } from './prompts';

const pastesIn = oncePerStore(async ({ folder }: CodexStore) => {
  const entries = await entriesOf(pastesOf(folder));
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
});

/** Its subagents, and what was pasted or uploaded in the desktop app. */
export async function* asides(source: Source<CodexSession>): AsyncGenerator<Aside> {
  for (const [id, rollouts] of familyOf(source)) {
    if (id === source.sessionId) continue;
    yield {
      subagent: id,
      ids: [id],
      names: [id],
      messages: () => subagentMessages(source, rollouts),
    };
  }
  for (const folder of (await pasteFoldersOf(source)).sort()) {
    yield {
      ids: [path.basename(folder)],
      async *messages() {
        for await (const file of filesBelow(source.locate(folder)))
          yield* pasted(file, source.sieve);
      },
    };
  }
}

async function pasteFoldersOf(source: Source<CodexSession>): Promise<string[]> {
  const { live, trashed, trail, location } = source;
  const folder = pastesOf(storeOfRollout(location));
  if (trashed) return trashedFiles(trashed).filter((each) => path.dirname(each) === folder);
  const present = await pastesIn(live.store);
  if (present.length === 0) return [];
  const family = familyOf(source);
  const sent = [...family.keys()];
  for (const rollout of [...family.values()].flat()) {
    const file = source.locate(rollout.path) ?? rollout.path;
    if (trail?.start && trail.file === file) sent.push(...((await sentNear(source, file)) ?? []));
    else sent.push(...(await mentionsIn(file)).sent);
  }
  if (!(await exists(location))) sent.push(...(await keptPasteNames(live)));
  return present.filter((name) => sent.includes(name)).map((name) => path.join(folder, name));
}

/** For a large rollout that is read from the middle. */
const sentNear = surveyor(async (records) => {
  const names: string[] = [];
  for await (const { payload } of records)
    if (isSent(payload)) names.push(...pasteNamesIn(JSON.stringify(payload)));
  return names;
});

async function* pasted(file: string, sieve?: Sieve): AsyncGenerator<Said> {
  const type = imageTypeOf(file);
  if (type) yield { role: 'user', text: '[image]', images: imageInFile(file, type) };
  else if (await isText(file)) yield* textAside(file, file, sieve, 'user').messages();
  else yield { role: 'note', text: `[Left out: ${path.basename(file)}, which is not text.]` };
}

async function isText(file: string): Promise<boolean> {
  for await (const chunk of readChunks(file)) return !chunk.includes(0);
  return true;
}
