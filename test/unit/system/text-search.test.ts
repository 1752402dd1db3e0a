import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { rejectsSmallFile, siftRecords } from '../../../src/system/sift';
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

  it('finds a text of any length at every place among other bytes, and not without its last letter', () => {
    const letters = 'the Stale Ledger of 1999 is kept in a Box under the stairs';
    for (const length of [2, 3, 4, 5, 6, 7, 12, 40]) {
      const text = letters.replaceAll(' ', '_').slice(0, length);
      const search = new TextSearch(text.toUpperCase());
      for (let before = 0; before < 200; before++) {
        for (const after of [0, 1, 3, 200]) {
          // Not at the start of its memory, as a line of a chunk is not.
          const among = (middle: string) =>
            Buffer.from(`\n${'#'.repeat(before)}${middle}${'#'.repeat(after)}`).subarray(1);
          assert.ok(search.mayBeIn(among(text)), `${length} at ${before}`);
          assert.ok(!search.mayBeIn(among(text.slice(0, -1))), `${length} at ${before}`);
        }
      }
    }
  });

  it('rejects a small file only when it has seen every line whole', () => {
    const home = newHome();
    const rejects = (content: string) =>
      rejectsSmallFile(write(home.path('a.jsonl'), content), (bytes) => bytes.includes('needle'));
    const lines = (bytes: number) => `${'x'.repeat(1023)}\n`.repeat(bytes / 1024);
    const chunk = 256 * 1024;
    assert.equal(rejects(''), true);
    assert.equal(rejects(lines(3 * chunk)), true);
    assert.equal(rejects(`${lines(3 * chunk)}needle\n`), false);
    assert.equal(rejects(`${lines(chunk - 1024)}${'x'.repeat(1021)}needle\n`), false);
    assert.equal(rejects(`${'x'.repeat(chunk)}needle\n`), undefined);
    assert.equal(rejects('line\nneedle'), undefined);
    assert.equal(rejects(`${lines(64 * chunk)}needle\n`), undefined);
    for (const unreadable of [home.path('missing.jsonl'), home.root])
      assert.equal(
        rejectsSmallFile(unreadable, () => false),
        undefined,
      );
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
