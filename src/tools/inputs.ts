import { z } from 'zod';
import type { Scope, SessionRef } from '../core/catalog/select';

export const MOST_IDS = 10_000;

export const id = z
  .string()
  .min(1)
  .max(256)
  .refine(
    (text) => !/[\\/\p{Cc}]|^\.+$/u.test(text),
    'must be an id from list_sessions, not a path',
  );

export const scope = {
  agent: z
    .string()
    .min(1)
    .optional()
    .describe('Only sessions of this agent, by its id, such as "claude-code".'),
  project_name: z
    .string()
    .min(1)
    .optional()
    .describe(
      "Only sessions of this project: its absolute path, or Claude Code's folder name for it.",
    ),
};

export const olderThanDays = z
  .number()
  .nonnegative()
  .optional()
  .describe('Only sessions last used more than this many days ago.');

export const oneSession = {
  session_id: id
    .optional()
    .describe(
      'Required. The full sessionId or, for a session that is in the trash twice, a deletionId.',
    ),
  sessionId: id.optional().describe('Another spelling of session_id.'),
  ...scope,
};

type OneSession = z.output<z.ZodObject<typeof oneSession>>;

export function namesOneSession({ session_id, sessionId }: OneSession): boolean {
  return new Set([session_id, sessionId].filter((given) => given !== undefined)).size === 1;
}

export const NEEDS_ONE_SESSION = 'give one session_id';

export const sessionInput = z.strictObject(oneSession).refine(namesOneSession, NEEDS_ONE_SESSION);

export function scopeOf({
  agent,
  project_name,
}: Pick<OneSession, 'agent' | 'project_name'>): Scope {
  return { agent, project: project_name };
}

export function refOf(input: OneSession): SessionRef {
  return { id: input.session_id ?? input.sessionId ?? '', ...scopeOf(input) };
}
