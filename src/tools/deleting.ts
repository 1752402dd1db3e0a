import { z } from 'zod';
import type { DeleteRequest } from '../core/delete/request';
import { defineTool, type ToolContext, type ToolReply } from './definition';
import {
  id,
  MOST_IDS,
  namesOneSession,
  NEEDS_ONE_SESSION,
  olderThanDays,
  oneSession,
  refOf,
  scope,
  scopeOf,
  sessionInput,
} from './inputs';
import { result } from './outputs';
import { replyTo } from './result-reply';

const CHANGES = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: true,
  openWorldHint: false,
};

const deleteOptions = {
  stop_activity: z
    .boolean()
    .default(true)
    .describe('If the session is busy, ask the person whether to stop it.'),
  force: z
    .boolean()
    .default(false)
    .describe('If the session is open, or may be, ask the person whether to delete it anyway.'),
  purge: z
    .boolean()
    .default(false)
    .describe(
      'Erase it for good instead. Only when the person said so in as many words; they are asked.',
    ),
};

const all = z
  .literal(true)
  .optional()
  .describe('Every live session, within agent and project_name.');

async function remove(request: DeleteRequest, context: ToolContext): Promise<ToolReply> {
  const { registry, caller, confirmDelete, controls } = context;
  const done = await registry.delete({ ...request, caller, confirmDelete }, controls);
  return replyTo(done, context, 'No live session matches, so nothing was changed.');
}

export const deleteSession = defineTool({
  name: 'delete_session',
  title: 'Delete Session',
  summary: 'Move one session to the trash',
  icon: 'trash',
  description:
    'Move one session to the trash, with its subagents, tool output, tasks and prompt history. Nothing is ' +
    'destroyed unless purge is true: restore_session gives it all back. Project files, settings, memory and ' +
    'forks survive. The tool itself asks the person before it ends a running process or purges. It refuses ' +
    'the session that you are running in. For several use delete_sessions; to erase one that is already in ' +
    'the trash use purge_session.',
  input: z
    .strictObject({ ...oneSession, ...deleteOptions })
    .refine(namesOneSession, NEEDS_ONE_SESSION),
  output: result,
  annotations: CHANGES,
  run: (input, context) =>
    remove(
      {
        select: [refOf(input)],
        stopActivity: input.stop_activity,
        force: input.force,
        purge: input.purge,
      },
      context,
    ),
});

export const deleteSessions = defineTool({
  name: 'delete_sessions',
  title: 'Delete Sessions',
  summary: 'Move several sessions to the trash, after asking',
  icon: 'trash',
  description:
    'Move several sessions to the trash. Give exactly one of session_ids, all and older_than_days. The tool ' +
    'itself shows the person the list and asks once, unless the ids come to one session. Nothing is destroyed: restore_session gives each back, ' +
    'and project files, settings and memory survive. Pinned sessions, those in use and your own are left and named. For ' +
    'one session, or one in use, use delete_session; to empty the trash use purge_sessions.',
  input: z
    .strictObject({
      session_ids: z
        .array(id)
        .min(1)
        .max(MOST_IDS)
        .optional()
        .describe('The full sessionId of each session.'),
      all,
      older_than_days: olderThanDays,
      ...scope,
    })
    .refine(
      (input) =>
        [input.session_ids, input.all, input.older_than_days].filter((given) => given !== undefined)
          .length === 1,
      'give exactly one of session_ids, all and older_than_days',
    ),
  output: result,
  annotations: { ...CHANGES, idempotentHint: false },
  run(input, context) {
    const named = input.session_ids?.map((each) => ({ id: each, ...scopeOf(input) }));
    return remove(
      { select: named ?? { ...scopeOf(input), olderThanDays: input.older_than_days }, bulk: true },
      context,
    );
  },
});

export const restoreSession = defineTool({
  name: 'restore_session',
  title: 'Restore Session',
  summary: 'Bring a session back from the trash',
  icon: 'discard',
  description:
    'Restore one session from the trash, whole, so that its agent can resume it. Destroys nothing and never ' +
    'overwrites: if something stands in its place, both survive and the call fails. A purged session cannot ' +
    'be restored. To see the trash use list_sessions with state "tombstoned".',
  input: sessionInput,
  output: result,
  annotations: { ...CHANGES, destructiveHint: false },
  run: async (input, context) =>
    replyTo(await context.registry.restore([refOf(input)], context.controls), context, ''),
});

/** `delete_session` under the name and input that prompts written for other servers use. */
export const sessionDelete = defineTool({
  ...deleteSession,
  name: 'session_delete',
  description: `${deleteSession.description} With all: true in place of session_id, it takes every session, after asking.`,
  input: z
    .strictObject({ ...oneSession, ...deleteOptions, all })
    .refine(
      (input) =>
        input.all ? (input.session_id ?? input.sessionId) === undefined : namesOneSession(input),
      'give either session_id or all: true',
    ),
  annotations: deleteSessions.annotations,
  run(input, context) {
    const select = input.all ? scopeOf(input) : [refOf(input)];
    return remove(
      { select, stopActivity: input.stop_activity, force: input.force, purge: input.purge },
      context,
    );
  },
});
