import fs from 'node:fs';
import path from 'node:path';
import { registryHome, type Machine } from './environment';
import { PRIVATE_FILE, PRIVATE_FOLDER, sha256 } from './files';
import { renameSync, writeFileSync } from './fs';

// Facts that any operation may learn, a listing too. One file each, so that writers need no lock.

export function noteFile(folder: string, fact: object): string {
  return path.join(folder, `${sha256(JSON.stringify(fact)).slice(0, 32)}.json`);
}

/** A listing must work in a home that cannot be written, so a failure is no error. */
export function writeNote(machine: Machine, folder: string, fact: object): void {
  const file = noteFile(folder, fact);
  const draft = `${file}.${process.pid}`;
  try {
    if (fs.existsSync(file) || !isOwnHome(machine)) return;
    fs.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
    writeFileSync(draft, JSON.stringify(fact), { mode: PRIVATE_FILE, flush: true });
    renameSync(draft, file);
  } catch {
    // The next process notes it.
  }
}

/** Under `sudo`, our records would be unreadable to the person, and so stop their every change. */
function isOwnHome(machine: Machine): boolean {
  const home = registryHome(machine);
  return (
    machine.uid !== 0 || fs.statSync(fs.existsSync(home) ? home : path.dirname(home)).uid === 0
  );
}
