import path from 'node:path';
import { readJson } from '../../system/files';
import { textAt, valueAt, type JsonObject } from '../../system/json';
import { NO } from '../../system/look';
import type { Sign } from '../kit/description';
import {
  bootId,
  ELSEWHERE,
  lookForLocalWriter,
  processRecordsIn,
  signsByRecords,
} from '../kit/process-records';
import { commandLineOf, type Program } from '../kit/programs';
import type { QwenSession } from './list';
import { AGENT_NAME, folderNameOf, projectsOf, type QwenStore } from './places';

export const QWEN: Program = {
  name: AGENT_NAME,
  commandLine: commandLineOf('qwen', 'qwen-code/cli.js', 'qwen-code/cli-entry.js'),
  servesAnyProject: (commandLine) => /\s--(?:experimental-)?acp\b/.test(commandLine),
};

/** The terminal interface and ACP write a record for each open session. A headless run writes none. */
export async function signsOfUse(
  store: QwenStore,
  sessions: readonly QwenSession[],
): Promise<Sign<QwenSession>[]> {
  const records = await processRecordsIn(
    store,
    path.join(store.home, 'sessions'),
    async (fields) => {
      const [boot, start] = textAt(fields, 'procStart')?.split(':') ?? [];
      if (boot !== (await bootId(store.env)))
        return boot && (await ranHere(store, fields)) ? NO : ELSEWHERE;
      const isNear =
        !boot || `pid:[${Number(fields.pidNs)}]` === (await store.env.processes.namespace());
      return isNear ? lookForLocalWriter(store, fields, start) : ELSEWHERE;
    },
  );
  return signsByRecords(store, QWEN, records, sessions, ({ kind = 'tui' }) => kind === 'tui');
}

/** Only the file beside the transcript tells an earlier start of this machine from another machine. */
async function ranHere(store: QwenStore, { cwd, sessionId, pid }: JsonObject): Promise<boolean> {
  const chats = path.join(projectsOf(store), folderNameOf(String(cwd)), 'chats');
  const status = await readJson(
    path.join(chats, `${path.basename(String(sessionId))}.runtime.json`),
  );
  return textAt(status, 'hostname') === store.env.hostname && valueAt(status, 'pid') === pid;
}
