import { messageOf } from '../../system/errors';
import { oneLine } from '../../system/text';
import type { LiveEntry } from '../catalog/entry';
import { locateOne, type SessionRef } from '../catalog/select';
import { boundaryOf, type Context } from '../context';
import { underLock } from '../exclusive';
import { RegistryError } from '../outcomes';
import { applyEdit } from '../parts/edits';
import { problemWithName } from '../wording';

export interface RenameRequest {
  ref: SessionRef;
  /** An empty one removes our label. */
  title: string;
}

/** Whether the agent has the new name too, or only our label has it. */
export type Renamed = 'natively' | 'label';

/** The session that a rename would change. Throws if it would be refused. */
export async function planRename(context: Context, request: RenameRequest): Promise<LiveEntry> {
  const problem = problemWithName(request.title);
  if (problem) throw new RegistryError('registry/bad-request', problem);
  const { entry } = await locateOne(context, request.ref);
  if (entry.stored) return entry;
  throw new RegistryError('registry/bad-request', 'It is in the trash. Restore it first.');
}

export function renameSession(context: Context, request: RenameRequest): Promise<Renamed> {
  const title = oneLine(request.title);
  return underLock(context, async () => {
    const entry = await planRename(context, request);
    const natively = title !== '' && (await renameInStore(context, entry, title));
    await context.marks.change(entry.session, { label: natively ? undefined : title || undefined });
    return natively ? 'natively' : 'label';
  });
}

async function renameInStore(context: Context, entry: LiveEntry, title: string): Promise<boolean> {
  // A process that has it open would write its own idea of the name again.
  if (entry.inUse) return false;
  const edits = (await entry.agent.can.rename?.(entry.stored, title)) ?? [];
  const boundary = boundaryOf(context, entry.agent.id);
  for (const { path } of edits) if (!(await boundary.holdsContent(path))) return false;
  try {
    for (const edit of edits) await applyEdit(edit);
  } catch (error) {
    context.log('warn', `${entry.agent.name} did not take a new name: ${messageOf(error)}`);
    return false;
  }
  if (edits.length === 0) return false;
  const { sessionId, agent, location } = entry.session;
  const { entry: renamed } = await locateOne(context, { id: sessionId, agent, location });
  return oneLine(renamed.stored?.title ?? '') === title;
}
