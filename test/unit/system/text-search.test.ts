import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { siftRecords } from '../../../src/system/sift';
import { TextSearch } from '../../../src/system/text-search';
import { jsonl, write } from '../../support/files';
import { newHome } from '../../support/home';

const unit = (each: string) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`;
const ESCAPINGS: ((text: string) => string)[] = [
  (text) => text,
  (text) => JSON.stringify(text),
  (text) => JSON.stringify(JSON.stringify(text)),
  (text) => JSON.stringify(text).replace(/[^ -~]|[<>&']/g, unit),
  (text) => JSON.stringify(text).replaceAll('/', '\\/'),
  (text) =>
    text.replace(/[^]/g, (each) => unit(each).replace(/[a-f]/g, (digit) => digit.toUpperCase())),
  (text) => JSON.stringify(JSON.stringify(text).replace(/[^ -~]/g, unit)),
];

describe('text search', () => {
  it('never sieves out bytes that hold the text, in any case or escaping', () => {
    const character = fc.constantFrom(...'aZi9 _"\\/\n\t<&.*[(éÉжЖσΣ店🛒');
    const text = fc.string({ unit: character, minLength: 1, maxLength: 12 });
    const property = fc.property(text, text, fc.boolean(), (query, around, upper) => {
      const stored = around + (upper ? query.toUpperCase() : query.toLowerCase()) + around;
      const search = new TextSearch(query);
      assert.ok([...search.spansIn(stored)].length > 0);
      for (const escape of ESCAPINGS)
        assert.ok(search.mayBeIn(Buffer.from(escape(stored))), escape(stored));
    });
    fc.assert(property, { seed: 7, numRuns: 2000 });
  });

  it('matches composed and decomposed letters, and the Turkish i', () => {
    for (const [query, text] of [
      ['café', 'CAFÉ'.normalize('NFD')],
      ['café'.normalize('NFD'), 'café'],
      ['istanbul', 'İSTANBUL'],
    ]) {
      const search = new TextSearch(query);
      assert.deepEqual(
        [search.mayBeIn(Buffer.from(text)), [...search.spansIn(text)].length],
        [true, 1],
        query,
      );
    }
  });

  it('rejects bytes without the text', () => {
    for (const query of ['needle', 'ж', 'a.c', 'need "lx'])
      assert.ok(!new TextSearch(query).mayBeIn(Buffer.from('{"abc":"need le"}')));
  });

  it('finds records that straddle the chunks of a large file', async () => {
    const records = Array.from({ length: 40 }, (_, index) => ({
      index,
      text: `${'x'.repeat(index * 37_001)}needle`,
    }));
    const file = write(newHome().path('large.jsonl'), jsonl(records).trimEnd());
    const found = [];
    for await (const { index } of siftRecords(file, (bytes) => bytes.includes('needle')))
      found.push(index);
    assert.deepEqual(
      found,
      records.map(({ index }) => index),
    );
  });
});
