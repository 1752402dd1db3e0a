import { z } from 'zod';
import type { SessionRef } from '../core/catalog/select';
import type { DeleteRequest } from '../core/delete/request';
import { GROUP_IDS } from '../core/tidy/suggest';
import type { Result } from '../model/result';
import { unique } from '../system/collections';
import { defineTool, REMOVES, type ToolContext, type ToolReply } from './definition';
import {
  countGiven,
  filterOf,
  filters,
  ids,
  namesOneSession,
  NEEDS_ONE_SESSION,
  oneSession,
  refOf,
  scopeOf,
} from './inputs';
import { result } from './outputs';
import { replyTo } from './result-reply';

const NO_MATCH = 'No live session matches, so nothing was changed.';
const NO_LATER_PURGE = 'when_closed moves one session to the trash, and never purges';

const deleteOptions = {
  stop_activity: z
    .boolean()
    .default(true)
    .describe('If it is busy, ask the person whether to stop it.'),
  force: z
    .boolean()
    .default(false)
    .describe('If it is open, or may be, ask the person whether to delete it anyway.'),
  purge: z
    .boolean()
    .default(false)
    .describe('Erase it for good instead. Only when the person said so in as many words.'),
  when_closed: z
    .boolean()
    .optional()
    .describe('Move it to the trash once it has closed, after asking.'),
};

type DeleteOptions = z.output<z.ZodObject<typeof deleteOptions>>;

const all = z.literal(true).optional().describe('true for all within agent and project_name.');

function remove(request: DeleteRequest, context: ToolContext): Promise<Result> {
  const { registry, caller, confirmDelete, controls } = context;
  return registry.delete({ ...request, caller, confirmDelete }, controls);
}

function optionsOf({ stop_activity, force, purge }: DeleteOptions): Partial<DeleteRequest> {
  return { stopActivity: stop_activity, force, purge };
}

async function removeOne(
  ref: SessionRef,
  options: DeleteOptions,
  context: ToolContext,
): Promise<ToolReply> {
  const { registry, caller, controls, aliases } = context;
  const done = options.when_closed
    ? await registry.schedule({ ref, caller }, controls)
    : await remove({ select: [ref], ...optionsOf(options) }, context);
  return replyTo({ ...done, ...(aliases && asOtherServers(done)) }, context, NO_MATCH);
}

function asOtherServers({ outcomes: [only] }: Result): object {
  return {
    success: only !== undefined && !['failed', 'skipped'].includes(only.outcome),
    backupPath: only?.trashedTo ?? null,
    deletedAgents: only?.deletedAgents ?? [],
    deletedTodos: only?.deletedTodos ?? 0,
  };
}

export const deleteSession = defineTool({
  name: 'delete_session',
  title: 'Delete Session',
  summary: 'Move one session to the trash',
  icon: 'trash',
  description:
    'Move one session to the trash, with its subagents, tool output and prompt history. Nothing is destroyed ' +
    'unless purge is true: restore_session gives it all back. Project files and forks survive. The tool itself ' +
    'asks the person when it must. For the session that you run in, set when_closed.',
  input: z
    .strictObject({ ...oneSession, ...deleteOptions })
    .refine(namesOneSession, NEEDS_ONE_SESSION)
    .refine((input) => !(input.when_closed && input.purge), NO_LATER_PURGE),
  output: result,
  annotations: REMOVES,
  run: (input, context) => removeOne(refOf(input), input, context),
});

const manyInput = z
  .strictObject({
    session_ids: ids.min(1).optional(),
    all,
    group: z
      .enum(GROUP_IDS)
      .optional()
      .describe('A group that get_storage counts. An age narrows it.'),
    ...filters,
    except_ids: ids.optional().describe('The full ids of sessions to leave out.'),
  })
  .refine(
    ({ session_ids, all, group, older_than_days, newer_than_days }) =>
      countGiven(session_ids, all, group ?? older_than_days ?? newer_than_days) === 1,
    'give exactly one of session_ids, all, and a group or an age',
  );

async function selectionOf(
  input: z.output<typeof manyInput>,
  { registry }: ToolContext,
): Promise<{ select: DeleteRequest['select']; warnings?: string[] }> {
  const { session_ids, group } = input;
  if (session_ids) return { select: session_ids.map((id) => ({ id, ...scopeOf(input) })) };
  if (!group) return { select: filterOf(input) };
  const { groups, warnings, spared } = await registry.suggest({
    ...filterOf(input),
    onlyOld: true,
  });
  const sessions = groups.find(({ id }) => id === group)?.sessions ?? [];
  const refs = sessions.map(({ sessionId: id, agent, location }) => ({ id, agent, location }));
  const note = 'The groups leave out sessions that are pinned or in use.';
  return {
    select: { group: refs },
    warnings: spared.pinned + spared.inUse > 0 ? [...warnings, note] : warnings,
  };
}

export const deleteSessions = defineTool({
  name: 'delete_sessions',
  title: 'Delete Sessions',
  summary: 'Move several sessions to the trash, after asking',
  icon: 'trash',
  description:
    'Move several sessions to the trash, chosen by one of session_ids, all, group, or an age (older_than_days, ' +
    'newer_than_days or both), and narrowed by agent, project_name and except_ids. The ' +
    'tool itself shows the person the list and asks once. Nothing is destroyed: restore_sessions undoes it. ' +
    'Pinned sessions, those in use and your own are left.',
  input: manyInput,
  output: result,
  annotations: REMOVES,
  async run(input, context) {
    const { select, warnings = [] } = await selectionOf(input, context);
    const done = await remove({ select, except: input.except_ids, bulk: true }, context);
    const all = unique([...warnings, ...(done.warnings ?? [])]);
    return replyTo({ ...done, ...(all.length > 0 && { warnings: all }) }, context, NO_MATCH);
  },
});

/** `delete_session` under the name and input that prompts written for other servers use. */
export const sessionDelete = defineTool({
  ...deleteSession,
  name: 'session_delete',
  description:
    'As delete_session. With all: true in place of session_id it takes every session, after asking.',
  input: z
    .strictObject({ ...oneSession, ...deleteOptions, all })
    .refine(
      (input) =>
        input.all ? (input.session_id ?? input.sessionId) === undefined : namesOneSession(input),
      'give either session_id or all: true',
    )
    .refine((input) => !(input.when_closed && (input.purge || input.all)), NO_LATER_PURGE),
  async run(input, context) {
    if (!input.all) return removeOne(refOf(input), input, context);
    const done = await remove({ select: scopeOf(input), ...optionsOf(input) }, context);
    return replyTo(done, context, NO_MATCH);
  },
});
