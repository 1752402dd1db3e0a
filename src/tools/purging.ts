import { z } from 'zod';
import { defineTool, REMOVES } from './definition';
import { refOf, sessionInput } from './inputs';
import { result } from './outputs';
import { replyTo } from './result-reply';

export const purgeSession = defineTool({
  name: 'purge_session',
  title: 'Purge Session',
  summary: 'Erase one session in the trash for good, after asking',
  icon: 'close',
  description:
    'Permanently erase one session that is in the trash, with no undo. The tool itself asks the person. Use ' +
    'it only when they asked to purge or erase for good; "delete" means delete_session. `remaining` names ' +
    'what still holds its text.',
  input: sessionInput,
  output: result,
  annotations: REMOVES,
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
    'Empty the session trash, with no undo. The tool itself shows the person every session in it, and erases ' +
    'exactly those, only if they accept. Live sessions and project files survive.',
  input: z.strictObject({}),
  output: result,
  annotations: REMOVES,
  async run(_input, context) {
    const done = await context.registry.purge({ select: {} }, context.controls);
    return replyTo(done, context, 'The trash is empty, so nothing was changed.');
  },
});
