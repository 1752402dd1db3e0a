import type { Part } from '../../model/part';
import { blob } from './blob';
import { compact } from './compact';
import { entries } from './entries';
import type { PartKind } from './kind';
import { lines } from './lines';
import { log } from './log';
import { marker } from './marker';
import { owned } from './owned';
import { postgres } from './postgres';
import { purgedFile } from './purged-file';
import { record } from './record';
import { rows } from './rows';
import { worktree } from './worktree';

/**
 * In the order of a delete: first what needs an agent's lock and may be refused, and the session's
 * own files last. A restore goes the same way, so the agent lists a session only once it is whole.
 */
const KINDS: { [P in Part as P['kind']]: PartKind<P> } = {
  rows,
  lines,
  entries,
  record,
  postgres,
  blob,
  marker,
  leftover: purgedFile,
  log,
  compact,
  worktree,
  owned,
};

export const KIND_ORDER = Object.keys(KINDS) as Part['kind'][];

export function kindOf(kind: Part['kind']): PartKind<Part> {
  return KINDS[kind];
}
