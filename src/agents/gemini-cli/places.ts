import path from 'node:path';
import { pathFromVariable, type Machine } from '../../system/environment';
import { promptLogOf } from '../kit/prompt-log';

export const AGENT_NAME = 'Gemini CLI';

/** A transcript, or what a rewrite left of one. The group is the name without its extensions. */
const TRANSCRIPT = /^(session-.+)\.jsonl?(?:\.(?:unreadable|tmp)-\d+)?$/;

export function mainStore(machine: Machine): string {
  // The variable replaces the home folder, not `.gemini`.
  return path.join(pathFromVariable(machine, 'GEMINI_CLI_HOME') ?? machine.home, '.gemini');
}

/** Where Gemini keeps the sessions that run in the sandbox of macOS. */
export function sandboxStore(machine: Machine): string | undefined {
  if (machine.platform !== 'darwin') return undefined;
  return path.join(path.dirname(mainStore(machine)), '.cache', '.gemini');
}

/** Holds a folder for each project. Settings and credentials lie outside it. */
export function tempOf(store: string): string {
  return path.join(store, 'tmp');
}

export function chatsOf(folder: string): string {
  return path.join(folder, 'chats');
}

/** Where a project folder keeps what has a session's id, besides the folders named for one. */
export function sidePlacesOf(folder: string): string[] {
  const folders = ['tool-outputs', 'logs'].map((name) => path.join(folder, name));
  return [...folders, promptLogOf(folder)];
}

export function isInChats(file: string): boolean {
  return path.basename(path.dirname(file)) === 'chats';
}

/** The project folder of `<folder>/chats/<transcript>`. */
export function folderOf(transcript: string): string {
  return path.dirname(path.dirname(transcript));
}

/** Older releases named a project's folder by the SHA-256 of its path. */
export function isHashFolder(folder: string): boolean {
  return /[\\/][0-9a-f]{64}$/.test(folder);
}

/** `undefined` for a file that is no transcript. */
export function stemOf(file: string): string | undefined {
  return TRANSCRIPT.exec(path.basename(file))?.[1];
}

/** The first eight characters of the session's id, which end a transcript's name. */
export function shortIdOf(file: string): string | undefined {
  return /-([a-z0-9]{8})$/i.exec(stemOf(file) ?? '')?.[1];
}

/** Whether Gemini lists and sweeps the file, as it does not a rewrite's leftover. */
export function isScanned(file: string): boolean {
  return /^session-.*\.jsonl?$/.test(path.basename(file));
}

/** Whether the transcript is one JSON object, as older releases wrote it. */
export function isDocument(file: string): boolean {
  return /\.json(?:\.\w+-\d+)?$/.test(file);
}
