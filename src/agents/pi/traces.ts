import path from 'node:path';
import { homeTrash } from '../../system/environment';
import { exists } from '../../system/files';
import { wordsIn } from '../../system/words';
import type { Purge, Purged, TraceRule } from '../kit/description';
import { purgedFile } from '../kit/footprints';
import { leaveIfMentioned } from '../kit/trace-rules';
import { eachFileIn } from '../kit/traces';
import type { PiSession } from './list';
import { promptsIn, type Prompt } from './messages';
import { tempFilesOf } from './temp-files';

const IN_REPORT = 'Pi wrote the screen, or an error, here while the session was open.';
const IN_TRASH = "Pi's own delete put it in the system's trash. Empty that.";
/** Less of a prompt would be found in any log, and more may not fit on one line of the screen. */
const PROMPT_START = /\S.{5,29}/;

export function traces({ store, stores, purged }: Purge<PiSession>): TraceRule[] {
  const inLogsOf = (folder: string): TraceRule[] => [
    eachFileIn(folder, /^pi-debug\.log$/, async (file) => {
      // `/debug` writes out one conversation, with no id. A prompt's time tells whose it is.
      for (const session of purged) {
        const times = (await promptsOf(session)).flatMap(({ at }) =>
          at ? `"timestamp":${at}` : [],
        );
        const [found] = await wordsIn(file, times);
        if (found) session.remove(purgedFile(file, found));
      }
    }),
    eachFileIn(folder, /^(?:pi-tui-\w+\.log|crashes\.json)$/, async (file) => {
      for (const session of purged) {
        const starts = (await promptsOf(session)).flatMap(
          ({ text }) => PROMPT_START.exec(text) ?? [],
        );
        const words = [path.basename(session.location), ...starts];
        await leaveIfMentioned([session], IN_REPORT, () => words)(file);
      }
    }),
  ];
  const elsewhere = async (): Promise<void> => {
    const files = await tempFilesOf(store);
    for (const each of purged) await files.traceUnseen(each, each.locate(each.location));
  };
  const trash = path.join(homeTrash(store.env), 'files');
  const trashedByPi = async (): Promise<void> => {
    for (const each of purged) {
      const file = path.join(trash, path.basename(each.location));
      if (await exists(file)) each.leave(file, IN_TRASH);
    }
  };
  return [
    ...stores.flatMap(({ folder }) => inLogsOf(folder)),
    [store.env.tmpdir, elsewhere],
    [trash, trashedByPi],
  ];
}

async function promptsOf(session: Purged): Promise<Prompt[]> {
  const prompts: Prompt[] = [];
  for await (const prompt of promptsIn(session.locate(session.location))) prompts.push(prompt);
  return prompts;
}
