import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { readChunks, recordsIn } from '../../../src/system/lines';
import { jsonl, write } from '../../support/files';
import { newHome } from '../../support/home';

describe('reading lines', () => {
  it('finds the records that hold a text, wherever the chunks end', async () => {
    const records = Array.from({ length: 30 }, (_, n) => ({ n, word: n % 7 ? 'hay' : 'needle' }));
    const bytes = Buffer.from(jsonl(records).trimEnd());
    for (let size = 1; size < 200; size++) {
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      const found = [];
      for await (const { n } of recordsIn(Readable.from(chunks), 'needle')) found.push(n);
      assert.deepEqual(found, [0, 7, 14, 21, 28], `in chunks of ${size}`);
    }
  });

  it('reads what is appended to a file meanwhile', async () => {
    const file = write(newHome().path('log'), 'a');
    let length = 0;
    for await (const chunk of readChunks(file)) {
      if (length === 0) fs.appendFileSync(file, 'b'.repeat(300_000));
      length += chunk.length;
    }
    assert.equal(length, 300_001);
  });
});
