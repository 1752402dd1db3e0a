import path from 'node:path';
import { unique, uniqueBy } from '../../system/collections';
import { localAppData, pathFromVariable, type Machine } from '../../system/environment';
import { sha256 } from '../../system/files';
import { realPathOrSame } from '../../system/paths';

export const AGENT_NAME = 'Claude Code';
export const PASTE_CACHE = 'paste-cache';

export const usualStore = ({ home }: Machine): string => path.join(home, '.claude');
export const storeOf = (transcript: string): string => path.resolve(transcript, '..', '..', '..');
export const projectsOf = (store: string): string => path.join(store, 'projects');
export const historyOf = (store: string): string => path.join(store, 'history.jsonl');
export const processRecordsOf = (store: string): string => path.join(store, 'sessions');
export const rosterOf = (store: string): string => path.join(store, 'daemon', 'roster.json');
export const pastesOf = (store: string): string => path.join(store, PASTE_CACHE);
export const teamsOf = (store: string): string => path.join(store, 'teams');
export const usageDataOf = (store: string): string => path.join(store, 'usage-data');

/** Jobs and teams are named after the start of a session's id. */
export const shortIdOf = (sessionId: string): string => sessionId.slice(0, 8);

/** The empty files that tell Claude Code that a transcript was deleted. */
export function deletionMarkersOf(store: string, transcript: string): string[] {
  const name = path.basename(transcript);
  return [name, `${path.basename(path.dirname(transcript))}/${name}`].map((key) =>
    path.join(store, 'state', 'deleted-transcripts', sha256(key.toLowerCase())),
  );
}

/** A project's folder in `projects`. Past 200 characters Claude Code adds a hash, which this lacks. */
export function folderNameOf(cwd: string | null | undefined): string {
  return cwd?.replace(/[^A-Za-z0-9]/g, '-').slice(0, 200) ?? 'unknown';
}

/** As `folderNameOf`, with that hash: Java's of the path, in base 36. */
export function wholeFolderNameOf(cwd: string): string {
  if (cwd.length <= 200) return folderNameOf(cwd);
  const hash = cwd.split('').reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return `${folderNameOf(cwd)}-${Math.abs(hash).toString(36)}`;
}

/** They hold `<project>/<id>/` with shell output and images. */
export function tempFolders(machine: Machine): string[] {
  const configured = pathFromVariable(machine, 'CLAUDE_CODE_TMPDIR');
  const usual = machine.platform === 'win32' ? [machine.tmpdir] : [machine.tmpdir, '/tmp'];
  const names = machine.uid === undefined ? ['claude', 'claude-0'] : [`claude-${machine.uid}`];
  const bases = configured ? [configured] : unique(usual);
  return uniqueBy(
    bases.flatMap((base) => names.map((name) => path.join(base, name))),
    realPathOrSame,
  );
}

/** It holds `<project>/mcp-logs-<server>/`. */
export function cacheFolder(machine: Machine): string {
  const { home, platform } = machine;
  const name = 'claude-cli-nodejs';
  if (platform === 'darwin') return path.join(home, 'Library', 'Caches', name);
  if (platform === 'win32') return path.join(localAppData(machine), name, 'Cache');
  return path.join(pathFromVariable(machine, 'XDG_CACHE_HOME') ?? path.join(home, '.cache'), name);
}
