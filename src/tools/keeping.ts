import { z } from 'zod';
import { defineTool, KEEPS } from './definition';
import { countGiven, id, ids, refOf, scopeOf, sessionInput, twinScope } from './inputs';
import { DATA_NOTICE, forModel, pinning, result } from './outputs';
import { replyTo } from './result-reply';

export const restoreSession = defineTool({
  name: 'restore_session',
  title: 'Restore Session',
  summary: 'Bring a session back from the trash',
  icon: 'discard',
  description:
    'Restore one session from the trash, whole, or cancel its when_closed delete. Never overwrites. If it ' +
    'is in the trash twice, give a deletionId as its id.',
  input: sessionInput,
  output: result,
  annotations: KEEPS,
  run: async (input, context) =>
    replyTo(await context.registry.restore([refOf(input)], context.controls), context, ''),
});

export const restoreSessions = defineTool({
  name: 'restore_sessions',
  title: 'Restore Sessions',
  summary: 'Bring several sessions back from the trash',
  icon: 'discard',
  description: 'Undo deletes: restore several sessions from the trash. Never overwrites.',
  input: z
    .strictObject({
      session_ids: ids.min(1).optional(),
      last_delete: z
        .literal(true)
        .optional()
        .describe('true for all sessions of the latest delete, in place of session_ids.'),
    })
    .refine(
      (input) => countGiven(input.session_ids, input.last_delete) === 1,
      'give either session_ids or last_delete: true',
    ),
  output: result,
  // A second `last_delete` undoes the delete before.
  annotations: { ...KEEPS, idempotentHint: false },
  async run({ session_ids }, context) {
    const select = session_ids?.map((each) => ({ id: each })) ?? 'last-delete';
    const done = await context.registry.restore({ select }, context.controls);
    return replyTo(done, context, 'The trash is empty, so nothing was changed.');
  },
});

export const pinSession = defineTool({
  name: 'pin_session',
  title: 'Pin Session',
  summary: 'Keep a session out of bulk deletes',
  icon: 'pinned',
  description:
    "Pin or unpin a session. Bulk deletes, retention and its agent's own expiry spare a pinned one.",
  input: z.strictObject({ session_id: id, pinned: z.boolean().default(true), ...twinScope }),
  output: pinning,
  annotations: KEEPS,
  async run(input, { registry }) {
    const { session_id, pinned } = input;
    const [session] = await registry.pin({ refs: [{ id: session_id, ...scopeOf(input) }], pinned });
    return {
      summary: `The session is ${pinned ? 'pinned' : 'not pinned'}.`,
      data: { pinned, session: session && forModel(session), notice: DATA_NOTICE },
    };
  },
});
