import assert from 'node:assert/strict';
import fs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { namesMentionedIn, notingReader } from '../../../src/agents/kit/mentions';
import { write } from '../../support/files';
import { newHome } from '../../support/home';

describe('the names that were noted in a transcript', () => {
  it('count only while it is unchanged, and only if they were sought', async () => {
    const file = write(newHome().path('events.jsonl'), 'a.txt c.txt\n');
    await buffer(notingReader(['a.txt', 'b.txt'])(file));
    assert.deepEqual(await namesMentionedIn(file, ['a.txt', 'b.txt']), ['a.txt']);
    assert.deepEqual(await namesMentionedIn(file, ['c.txt']), ['c.txt']);
    fs.appendFileSync(file, 'b.txt\n');
    assert.deepEqual(await namesMentionedIn(file, ['b.txt']), ['b.txt']);
  });
});
