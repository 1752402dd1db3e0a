import path from 'node:path';
import type { Part } from '../../core/parts/schema';
import type { Remaining } from '../../core/results';
import { Database } from '../../system/sqlite/database';
import { sessionStoreRows } from '../session-store';
import { globalOf } from './places';

/** The Copilot extension's searchable copy of every chat. */
export function sessionStoreOf(user: string): string {
  return path.join(globalOf(user), 'github.copilot-chat', 'session-store.db');
}

export function rowsPart(file: string, sessionId: string): Part {
  return { kind: 'rows', path: file, tables: sessionStoreRows(sessionId) };
}

export function remainingInRequestIndex(file: string): Remaining[] {
  using database = Database.open(file);
  const hasRows =
    database?.has('request_index') && database.all('SELECT 1 FROM request_index LIMIT 1').length;
  const why = 'Its table request_index may hold the prompts, and does not say whose they are.';
  return hasRows ? [{ path: file, why }] : [];
}
