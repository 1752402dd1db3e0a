import { z } from 'zod';
import type { Filter, Scope, SessionRef } from '../core/catalog/select';

// Every word here reaches the model once for each tool that uses it.

const MOST_IDS = 10_000;

export const id = z
  .string()
  .min(1)
  .max(256)
  .refine(
    (text) => !/[\\/\p{Cc}]|^\.+$/u.test(text),
    'must be an id from list_sessions, not a path',
  );

export const ids = z.array(id).max(MOST_IDS);

const name = z.string().min(1).optional();
const days = z.number().nonnegative().optional();

/** For telling apart two sessions with one id. */
export const twinScope = { agent: name, project_name: name };

export const filters = {
  agent: name.describe('Only this agent, by its id, such as "claude-code" or "codex".'),
  project_name: name.describe('Only this project: a path, a folder\'s name, or "." for here.'),
  older_than_days: days.describe('Only those last used more than this many days ago.'),
  newer_than_days: days.describe('Only those used within this many days.'),
};

/** `sessionId` is another spelling of `session_id`, so the schema can require neither. */
export const oneSession = {
  session_id: id.optional().describe('Required. A full sessionId, or a deletionId.'),
  sessionId: id.optional().describe('The same.'),
  ...twinScope,
};

type OneSession = z.output<z.ZodObject<typeof oneSession>>;

export function namesOneSession({ session_id, sessionId }: OneSession): boolean {
  return new Set([session_id, sessionId].filter((given) => given !== undefined)).size === 1;
}

export const NEEDS_ONE_SESSION = 'give one session_id';

export const sessionInput = z.strictObject(oneSession).refine(namesOneSession, NEEDS_ONE_SESSION);

export function countGiven(...values: unknown[]): number {
  return values.filter((value) => value !== undefined).length;
}

export function scopeOf({
  agent,
  project_name,
}: Pick<OneSession, 'agent' | 'project_name'>): Scope {
  return { agent, project: project_name };
}

export function filterOf(input: z.output<z.ZodObject<typeof filters>>): Filter {
  return {
    ...scopeOf(input),
    olderThanDays: input.older_than_days,
    newerThanDays: input.newer_than_days,
  };
}

export function refOf(input: OneSession): SessionRef {
  return { id: input.session_id ?? input.sessionId ?? '', ...scopeOf(input) };
}
