import type { Source } from '../../model/message';
import { textAt, timeAt, type JsonObject } from '../../system/json';
import { readChunks, recordsIn, upToScanLimit } from '../../system/lines';
import { abandonedAmong, type TreeRecord } from '../kit/branches';
import type { Said } from '../kit/description';
import { recordsOf, surveyor } from '../kit/records';
import { saidIn, textOf } from './record';
import { tempNamesIn } from './temp-files';

/** Pi goes on from the last record. `/tree` can branch off at any record, not only at a prompt. */
const abandonedIn = surveyor((records) => abandonedAmong(treeOf(records)));

async function* treeOf(records: AsyncIterable<JsonObject>): AsyncGenerator<TreeRecord> {
  for await (const record of records) {
    const id = textAt(record, 'id');
    if (id === undefined || record.type === 'session') continue;
    const parent = record.parentId === null ? null : textAt(record, 'parentId');
    yield { id, parent, beginsTurn: true };
  }
}

export async function* messages(source: Source): AsyncGenerator<Said> {
  const transcript = source.locate(source.location);
  const abandoned = await abandonedIn(source, transcript);
  for await (const record of recordsOf(source, transcript)) {
    const [at, undone] = [timeAt(record, 'timestamp'), abandoned?.has(textAt(record, 'id') ?? '')];
    const said = saidIn(record);
    for (const each of said)
      yield { ...each, at, undone, mentions: each === said.at(-1) ? tempNamesIn(record) : [] };
  }
}

/** A prompt as it is stored, with the id of its record and the time in its message. */
export type Prompt = { text: string; id?: string; at?: number };

export async function* promptsIn(file: string | undefined): AsyncGenerator<Prompt> {
  for await (const record of file ? recordsIn(upToScanLimit(readChunks(file)), '"user"') : []) {
    const { message } = record;
    if (textAt(message, 'role') === 'user')
      yield { text: textOf(message), id: textAt(record, 'id'), at: timeAt(message, 'timestamp') };
  }
}
