import type { Resumption } from '../../model/message';
import { exists } from '../../system/files';
import { isPlainWord } from '../../system/text';
import { locateOne, type SessionRef } from '../catalog/select';
import type { Context } from '../context';

export async function planResume(context: Context, ref: SessionRef): Promise<Resumption> {
  const { entry } = await locateOne(context, ref);
  if (!entry.stored) return { advice: 'It is in the trash. Restore it first.' };
  const { agent, stored } = entry;
  const resumption = (await agent.can.resume?.(stored)) ?? {
    advice: `${agent.name} has no command that resumes a session.`,
  };
  if (!('program' in resumption)) return resumption;
  const words = [resumption.program, ...resumption.args];
  // An id comes from a file's name, and so from anyone.
  if (stored.sessionId.startsWith('-') || !words.every(isPlainWord))
    return { advice: 'Its id has characters that are not safe in a command.' };
  if (stored.cwd !== null && !(await exists(stored.cwd)))
    return { advice: `Its folder ${stored.cwd} is gone. From another, run: ${words.join(' ')}` };
  return resumption;
}
