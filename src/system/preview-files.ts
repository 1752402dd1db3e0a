import path from 'node:path';
import { placeOf } from './editor-windows';
import { registryHome, type Environment } from './environment';
import { entryAt, makeFolder, namesIn, PRIVATE_FILE, removeFile, sha256 } from './files';
import { rmSync, writeFileSync } from './fs';
import { pidExists } from './processes/proof';

// A question's list, for a form that cannot show it. It holds titles, so none may stay behind.

/** The name is short, since a form may cut lines: whose pids count, the pid, and a counter. */
const NAME = /^([0-9a-f]{4})-(\d+)-\d+\.txt$/;
/** Longer than any question stays up. */
const ABANDONED_MS = 15 * 60_000;

/** How clients end their servers. */
const ENDINGS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

let written = 0;

function folderOf(env: Environment): string {
  return path.join(registryHome(env), 'previews');
}

async function placeMark(env: Environment): Promise<string> {
  return sha256(await placeOf(env)).slice(0, 4);
}

export interface Preview {
  file: string;
  /** Call it once the question has ended. */
  remove(): void;
}

/** Only the user can read it. */
export async function writePreview(env: Environment, text: string): Promise<Preview> {
  const file = path.join(folderOf(env), `${await placeMark(env)}-${process.pid}-${++written}.txt`);
  await makeFolder(folderOf(env));
  const remove = (): void => {
    for (const signal of ENDINGS) process.off(signal, end);
    // What stays is cleared as abandoned, and must not undo the person's answer.
    try {
      rmSync(file, { force: true });
    } catch {
      return;
    }
  };
  const end = (signal: NodeJS.Signals): void => {
    remove();
    process.kill(process.pid, signal);
  };
  for (const signal of ENDINGS) process.on(signal, end);
  try {
    writeFileSync(file, text, { mode: PRIVATE_FILE });
    return { file, remove };
  } catch (error) {
    remove();
    throw error;
  }
}

/** Removes those of servers that were killed while they asked. */
export async function removeAbandonedPreviews(env: Environment): Promise<void> {
  for (const name of await namesIn(folderOf(env))) {
    const [, place, pid] = NAME.exec(name) ?? [];
    const file = path.join(folderOf(env), name);
    const isOld = Date.now() - ((await entryAt(file))?.mtimeMs ?? 0) > ABANDONED_MS;
    if (pid && (isOld || (place === (await placeMark(env)) && !pidExists(Number(pid)))))
      await removeFile(file);
  }
}
