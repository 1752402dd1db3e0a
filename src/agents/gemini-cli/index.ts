import path from 'node:path';
import { exists } from '../../system/files';
import { countOf } from '../../system/text';
import { defineAgent } from '../kit/define';
import { reportOf } from '../kit/notes';
import { shellHistoryOf } from '../kit/prompt-log';
import { projectFolders } from '../kit/scan';
import { dropping } from '../kit/signed-blocks';
import { runsIn, signsOfUse } from './activity';
import { asides } from './asides';
import { carrying } from './carrying';
import { messages, plainTranscript } from './conversation';
import { footprints } from './footprint';
import { leftovers } from './leftovers';
import { list, type GeminiSession } from './list';
import {
  AGENT_NAME,
  chatsOf,
  folderOf,
  isScanned,
  mainStore,
  sandboxStore,
  tempOf,
} from './places';
import { relinker } from './relinking';
import { renewalFinder } from './renewal';
import { resume } from './resume';
import { sweepStopOf } from './sweep';
import { traces } from './traces';
import { holdsWork } from './work';

export const geminiCli = defineAgent<GeminiSession>({
  id: 'gemini-cli',
  name: AGENT_NAME,
  store: {
    folders: (env) => [mainStore(env), ...[sandboxStore(env) ?? []].flat()],
    folderOf: (transcript) => path.resolve(folderOf(transcript), '..', '..'),
    sessionPlaces: ({ folder }) => [tempOf(folder)],
    boundary: ({ folder }) => [tempOf(folder)],
    watched: async ({ folder }) => [
      tempOf(folder),
      ...(await projectFolders(tempOf(folder))).flatMap((each) => [each, chatsOf(each)]),
    ],
    // Other Google programs use `.gemini` too.
    report: async (store, sessions) =>
      (await exists(tempOf(store.folder))) ? reportOf(store, notesOn(sessions)) : [],
  },
  list,
  footprints,
  signsOfUse,
  traces,
  messages,
  asides,
  plainTranscript,
  holdsWork,
  leftovers,
  can: ([main, ...others], env) => ({
    resume,
    // Gemini shows the summary as the name, and writes one only where there is none.
    rename({ copies: [copy] }, summary) {
      if (!copy?.facts.projectHash || !copy.file.endsWith('.jsonl')) return [];
      return [{ kind: 'append', path: copy.file, line: JSON.stringify({ $set: { summary } }) }];
    },
    // Only the turn that is under way must have its signatures.
    redact: { unseal: (part) => dropping(part, ['thoughtSignature']) },
    relink: relinker,
    carry: carrying([main, ...others]),
    expire: (occasion) => renewalFinder(main, occasion?.afterRestore),
    stopSweep: [main, ...others].map(sweepStopOf),
    // Only hooks are given it.
    identifyCaller: () => env.variables.GEMINI_SESSION_ID,
    async postpone(removal) {
      const folder = path.dirname(removal.path);
      if (removal.path !== shellHistoryOf(folder) || !(await runsIn(main, folder)))
        return undefined;
      return { reason: `${AGENT_NAME} runs in the project, and may write its commands back.` };
    },
  }),
});

function notesOn(sessions: readonly GeminiSession[]): string[] {
  const headerless = sessions
    .flatMap(({ copies }) => copies)
    .filter(({ file, facts }) => !facts.projectHash && isScanned(file));
  if (headerless.length === 0) return [];
  return [
    `${countOf(headerless.length, 'transcript')} without a known header, such as ${headerless[0]?.file}. ` +
      'Gemini deletes such a file when it starts, along with the other copies of that session.',
  ];
}
