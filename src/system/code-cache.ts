import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';
import { pathFromVariable, registryHome, type Machine } from './environment';
import { PRIVATE_FILE, PRIVATE_FOLDER, sha256 } from './files';
import { readFileSync, renameSync, rmSync, writeFileSync } from './fs';

// Compiling the bundle is a third of a short command. Node's own cache saves only half of that, since
// it is made before any function has run, and Node 20 has none. The cache holds code, and no data.

const SEAL_BYTES = 20;

type Bundle = (require: NodeJS.Require, folder: string) => void;

/** Runs a CommonJS bundle that exports nothing. A run that succeeds leaves its compiled code for the next. */
export function runWithCodeCache(
  machine: Machine,
  bundle: string,
  { mayWrite }: { mayWrite: boolean },
): void {
  const source = readFileSync(bundle);
  const file = cacheFileOf(machine, bundle);
  const cachedData = file === undefined ? undefined : load(machine, file, source);
  const script = new Script(`(function (require, __dirname) {\n${source.toString()}\n})`, {
    filename: bundle,
    lineOffset: -1,
    cachedData,
  });
  // V8 rejects the code of another version of itself.
  if (file !== undefined && mayWrite && (!cachedData || script.cachedDataRejected))
    process.once('exit', (status) => status === 0 && save(file, source, script));
  (script.runInThisContext() as Bundle)(createRequire(bundle), path.dirname(bundle));
}

/** None until the registry has a home, and none in another user's, as under `sudo`. */
function cacheFileOf(machine: Machine, bundle: string): string | undefined {
  if (machine.variables.NODE_DISABLE_COMPILE_CACHE) return undefined;
  const parent = pathFromVariable(machine, 'NODE_COMPILE_CACHE') ?? registryHome(machine);
  const name = sha256(`${process.execPath}\n${bundle}`).slice(0, 16);
  return isOwn(machine, parent) ? path.join(parent, 'code-cache', name) : undefined;
}

function isOwn({ uid }: Machine, place: string): boolean {
  try {
    const stats = fs.statSync(place, { throwIfNoEntry: false });
    return stats !== undefined && (uid === undefined || stats.uid === uid);
  } catch {
    return false;
  }
}

/** V8 would run damaged code, or that of another source of the same length. */
function sealOf(source: Buffer, code: Buffer): Buffer {
  return createHash('sha1').update(source).update(code).digest();
}

function load(machine: Machine, file: string, source: Buffer): Buffer | undefined {
  try {
    if (!isOwn(machine, file)) return undefined;
    const bytes = readFileSync(file);
    const code = bytes.subarray(0, -SEAL_BYTES);
    return sealOf(source, code).equals(bytes.subarray(-SEAL_BYTES)) ? code : undefined;
  } catch {
    return undefined;
  }
}

/** The cache only saves time, so failing to write it is no error. */
function save(file: string, source: Buffer, script: Script): void {
  const draft = `${file}.${process.pid}`;
  try {
    // Not recursive: a home that has been removed meanwhile stays removed.
    if (!fs.existsSync(path.dirname(file))) fs.mkdirSync(path.dirname(file), PRIVATE_FOLDER);
    const code = script.createCachedData();
    try {
      writeFileSync(draft, Buffer.concat([code, sealOf(source, code)]), { mode: PRIVATE_FILE });
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // The next run tries again.
  }
}
