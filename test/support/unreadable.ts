// The ways in which one file, folder, table or probe can be unreadable.
import fs from 'node:fs';
import path from 'node:path';
import type { ProcessTable } from '../../src/system/processes/table';
import { Database } from '../../src/system/sqlite/database';
import { failReads, garbleReads } from './failing-reads';
import { symlink } from './files';
import { withDatabase } from './sqlite';

export interface Fault {
  place: string;
  way: string;
  /** Returns the undo of whatever putting the home's files back would not undo. */
  cause?(): (() => void) | void;
  /** The process table to ask, given the real one. */
  table?(real: ProcessTable): ProcessTable;
}

const JUNK = Buffer.from('\x00\xff?garbled\x01', 'latin1');

function garble(file: string, from = 0) {
  const { atime, mtime } = fs.statSync(file);
  fs.writeFileSync(file, fs.readFileSync(file).fill(JUNK, from));
  fs.utimesSync(file, atime, mtime);
}

/** The real one waits in `aside`, where it keeps its inode and so its locks. */
function linkToAbsentDisk(place: string, aside: string) {
  const kept = path.join(aside, 'kept');
  fs.renameSync(place, kept);
  symlink(path.join(aside, 'unmounted', path.basename(place)), place, 'junction');
  return () => {
    fs.rmSync(place, { recursive: true, force: true });
    fs.mkdirSync(path.dirname(place), { recursive: true });
    fs.renameSync(kept, place);
  };
}

export function faultsOfPath(place: string, aside: string): Fault[] {
  const stats = fs.lstatSync(place);
  // SQLite's own working files, which come and go and here hold no row.
  if (place.endsWith('-shm') || (place.endsWith('-wal') && stats.size === 0)) return [];
  const ways: Record<string, Fault['cause']> = { 'I/O error': () => failReads(place, 'EIO') };
  if (!stats.isSymbolicLink()) {
    ways['access denied'] = () => failReads(place, 'EACCES');
    ways['link to an absent disk'] = () => linkToAbsentDisk(place, aside);
  }
  const bytes = stats.isFile() ? fs.readFileSync(place) : Buffer.alloc(0);
  if (bytes.length > 0) ways.garbled = () => garble(place);
  const secondLine = bytes.indexOf('\n') + 1;
  if (place.endsWith('.jsonl') && secondLine > 0 && secondLine < bytes.length)
    ways['garbled after its first line'] = () => garble(place, secondLine);
  const isDatabase = bytes.toString('latin1', 0, 15) === 'SQLite format 3';
  return [
    ...Object.entries(ways).map(([way, cause]) => ({ place, way, cause })),
    ...(isDatabase ? faultsOfTables(place) : []),
  ];
}

function faultsOfTables(file: string): Fault[] {
  using original = Database.open(file)!;
  const names = (sql: string) => original.all(sql).map(({ name }) => String(name));
  const run = (sql: string) => () =>
    withDatabase(file, (database) =>
      database.exec(`PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF;
        PRAGMA legacy_alter_table = ON; BEGIN; ${sql}; COMMIT`),
    );
  return names(
    "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite_%'",
  ).flatMap((table) => {
    const place = `${file}, table ${table}`;
    const columns = names(`SELECT name FROM pragma_table_info('${table}')`).map(
      (name) => `"${name}" AS "next_${name}"`,
    );
    const withOtherColumns = `CREATE TABLE next AS SELECT ${columns} FROM "${table}";
      DROP TABLE "${table}"; ALTER TABLE next RENAME TO "${table}"`;
    return [
      { place, way: 'renamed', cause: run(`ALTER TABLE "${table}" RENAME TO "next_${table}"`) },
      { place, way: 'other columns', cause: run(withOtherColumns) },
    ];
  });
}

/** What each method gives when it has learnt nothing. `find` can only reject. */
const BLANK_ANSWERS: Record<keyof ProcessTable, object> = {
  namespace: { 'answers nothing': '' },
  find: {},
  all: { 'answers nothing': [] },
  cwdOf: { 'answers nothing': undefined },
  executableOf: { 'answers nothing': undefined },
};

/** Each method of the process table and, on Linux, each file behind it for these processes. */
export function faultsOfProbes(pids: readonly number[]): Fault[] {
  const ofMethods = Object.entries(BLANK_ANSWERS).flatMap(([method, blanks]) => {
    const answering = (way: string, answer: () => Promise<unknown>): Fault => ({
      place: `the process table's ${method}()`,
      way,
      table: (real) => ({ ...real, [method]: answer }),
    });
    return [
      answering('rejects', () => Promise.reject(new Error('the system will not say'))),
      ...Object.entries(blanks).map(([way, blank]) => answering(way, async () => blank)),
    ];
  });
  if (process.platform !== 'linux') return ofMethods;
  const below = (...names: string[]) =>
    pids.flatMap((pid) => names.map((name) => path.join('/proc', String(pid), name)));
  const texts = ['/proc/locks', '/proc/uptime', ...below('stat')];
  const others = ['/proc', '/proc/self/ns/pid', '/etc/machine-id'];
  const fault = (place: string, way: string, cause: Fault['cause']): Fault => ({
    place,
    way,
    cause,
    table: (real) => real,
  });
  return [
    ...ofMethods,
    ...[...texts, ...others, ...below('', 'cmdline', 'cwd', 'exe', 'fd')].flatMap((place) => [
      fault(place, 'access denied', () => failReads(place, 'EACCES')),
      fault(place, 'I/O error', () => failReads(place, 'EIO')),
    ]),
    ...texts.map((place) => fault(place, 'garbled', () => garbleReads(place, JUNK))),
  ];
}
