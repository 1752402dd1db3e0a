import { z } from 'zod';
import { defineTool } from './definition';
import { refOf, sessionInput } from './inputs';
import { result } from './outputs';
import { replyTo } from './result-reply';

const DESTROYS = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: true,
  openWorldHint: false,
};

export const purgeSession = defineTool({
  name: 'purge_session',
  title: 'Purge Session',
  summary: 'Erase one session in the trash for good, after asking',
  icon: 'close',
  description:
    'Permanently erase one session that is in the trash: its conversation, files and records are destroyed, ' +
    'with no undo. Live sessions, project files and forks survive; `remaining` names what still holds its ' +
    'text. The tool itself asks the person. Use it only when they asked to purge or erase for good: for ' +
    '"delete" use delete_session, and for the whole trash purge_sessions.',
  input: sessionInput,
  output: result,
  annotations: DESTROYS,
  async run(input, context) {
    const request = {
      select: [refOf(input)],
      unconfirmedBefore: context.servingSince?.toISOString(),
    };
    return replyTo(await context.registry.purge(request, context.controls), context, '');
  },
});

export const purgeSessions = defineTool({
  name: 'purge_sessions',
  title: 'Empty Session Trash',
  summary: 'Erase every session in the trash for good, after asking',
  icon: 'clear-all',
  description:
    'Empty the session trash: every session in it is destroyed, with no undo. Takes no input. The tool ' +
    "itself shows the person each session's title, id and deletion date, and erases exactly those, only if " +
    'they accept. Live sessions and project files survive. For one session use purge_session; to move live ' +
    'sessions to the trash use delete_sessions.',
  input: z.strictObject({}),
  output: result,
  annotations: { ...DESTROYS, idempotentHint: false },
  async run(_input, context) {
    const done = await context.registry.purge({ select: {} }, context.controls);
    return replyTo(done, context, 'The trash is empty, so nothing was changed.');
  },
});
