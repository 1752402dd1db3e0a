import path from 'node:path';
import type { PartOf } from '../../model/part';
import { isObject, textAt, timeAt, valueAt } from '../../system/json';
import type { SessionIn } from '../kit/description';
import type { GatewayStore } from './places';

/** The gateway's name for a caller on stdio, which is the person at this machine. */
export const LOCAL = 'local';
/** Reserved for the ids that the gateway makes up for a request that names no session. */
export const MINTED_PREFIX = 'gw-';
/** What the gateway calls a session that it makes for a request, whose conversation is elsewhere. */
const OWN_DESCRIPTION = /\bsession\b/i;
/** The fields under which the gateway itself refuses a delete, or has begun one. */
export const HELD_BY = ['metadata.kit.attempt', 'metadata.worktreeCleanupPendingDeletion'];

export interface GatewaySession extends SessionIn<GatewayStore> {
  /** Its record in the sessions file, or else its row on the server. */
  record?: PartOf<'record'>;
  serverRow?: PartOf<'postgres'>;
  /** A turn of the gateway's own "Kit" feature is in flight. */
  attempting?: boolean;
  /** The program that it runs. */
  cli?: string;
  /** A person made it and named it, and its record shows no use since. */
  untouched?: boolean;
}

/**
 * From a record as `sessions.json` spells it. `ttlMs` is absent where age does not remove it.
 * `latestUse` stands in for a time that cannot be read, so that the session does not pass for old.
 */
export function sessionOf(
  store: GatewayStore,
  sessionId: string,
  record: unknown,
  main: Pick<GatewaySession, 'record' | 'serverRow'>,
  ttlMs: number | undefined,
  latestUse: number,
): GatewaySession {
  const metadata = valueAt(record, 'metadata');
  const [cli, alias] = [textAt(record, 'cli'), textAt(metadata, 'workspaceAlias')];
  const worktree = worktreeOf(metadata);
  const updatedAt = timeAt(record, 'lastUsedAt') ?? latestUse;
  const attempting = Boolean(valueAt(metadata, 'kit', 'attempt'));
  const isKept = attempting || Boolean(valueAt(metadata, 'kit', 'resumeEligible'));
  return {
    sessionId,
    title: textAt(record, 'description'),
    cwd: textAt(metadata, 'workspaceRoot') ?? null,
    updatedAt,
    bytes: Buffer.byteLength(JSON.stringify(record)),
    location: main.serverRow ? store.config : store.sessionsFile,
    projectNames: alias ? [alias] : undefined,
    labels: [...(cli ? [cli] : []), ...(worktree ? ['worktree'] : [])],
    worktree,
    store,
    ...main,
    cli,
    sweep: ttlMs === undefined || isKept ? undefined : { at: updatedAt + ttlMs, periodMs: ttlMs },
    attempting,
    untouched: isUntouched(sessionId, record),
    // Another principal's, or one that the gateway has deleted and keeps only to remove its worktree.
    hidden:
      (textAt(record, 'ownerPrincipal') ?? LOCAL) !== LOCAL ||
      Boolean(valueAt(metadata, 'worktreeCleanupPendingDeletion')),
  };
}

function isUntouched(sessionId: string, record: unknown): boolean {
  const [description, createdAt] = [textAt(record, 'description'), textAt(record, 'createdAt')];
  const metadata = valueAt(record, 'metadata') ?? {};
  return (
    !sessionId.startsWith(MINTED_PREFIX) &&
    description !== undefined &&
    !OWN_DESCRIPTION.test(description) &&
    createdAt !== undefined &&
    createdAt === textAt(record, 'lastUsedAt') &&
    isObject(metadata) &&
    Object.keys(metadata).length === 0
  );
}

export function isOnServer({
  location,
  store,
}: Pick<GatewaySession, 'location' | 'store'>): boolean {
  return location === store.config;
}

/** Those of the named fields that hold a text. */
export function identityOf(record: unknown, fields: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    fields.flatMap((field) => {
      const value = textAt(record, field);
      return value === undefined ? [] : [[field, value]];
    }),
  );
}

function worktreeOf(metadata: unknown): PartOf<'worktree'> | undefined {
  const folder = textAt(metadata, 'worktreePath');
  if (!folder) return undefined;
  return {
    kind: 'worktree',
    path: folder,
    within: '.worktrees',
    branch: `gateway/${textAt(metadata, 'worktreeName') ?? path.basename(folder)}`,
    host: textAt(metadata, 'worktreeOwnerHostname'),
    marker: { file: 'gateway-owner.json', token: textAt(metadata, 'worktreeToken') },
    gitFolder: textAt(metadata, 'worktreeAdminDirectory'),
  };
}
