import type { Session } from '../../model/result';
import { OutsideReader } from '../../system/outside-reader';
import type { Context } from '../context';
import { moveIntoTrash, unpack } from './unpack';
import { ChangedMeanwhile } from './packer';
import { stageRecords, updateCopy, type Job } from './update';

/**
 * Under the lock: puts a session in the trash as it is now, whole, and leaves it in its store. It goes by
 * way of its safety copy, which it uses up, so the files that only that still has go along.
 */
export async function keepEarlierVersion(context: Context, job: Job): Promise<Session> {
  using reader = new OutsideReader();
  const allowance = { reading: Infinity, room: Infinity, reader };
  await updateCopy(context, job, await stageRecords(context, [job]), allowance, () => undefined);
  const copy = context.copies.read(job.name);
  if (!copy) throw new ChangedMeanwhile();
  const unpacked = await unpack(context, job.name, copy);
  if (unpacked.manifest.damaged) throw new Error('its safety copy is damaged');
  return (await moveIntoTrash(context, unpacked, 'shrunk', context.env.now())).session;
}
