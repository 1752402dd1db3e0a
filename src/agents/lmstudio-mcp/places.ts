import path from 'node:path';

export const SESSION_ID = /^s_[a-z0-9]+$/;
export const TASK_ID = /^t_[a-z0-9]+$/;
/** A write that has not been renamed into place. */
export const DRAFT = /\.json\.\d+\.tmp$/;
/** The server takes a lock or a heartbeat of this age for a dead one. */
export const STALE_MS = 30_000;

export function sessionsOf(store: string): string {
  return path.join(store, 'sessions');
}

export function tasksOf(store: string): string {
  return path.join(store, 'tasks');
}

/** The id in `<id>.json`, `<id>.cancel` and `<id>.json.<pid>.tmp`. */
export function stemOf(file: string): string {
  return path.basename(file).split('.')[0] ?? '';
}
