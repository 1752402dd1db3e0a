import assert from 'node:assert/strict';
import { countOf, oneLine } from '../../../src/system/text';

describe('text', () => {
  it('spells counts as English does', () => {
    for (const count of [0, 2, 999, 1000, 12_345, 1_234_567, 0.5, 1234.5678])
      assert.equal(countOf(count, 'day'), `${count.toLocaleString('en-US')} days`);
    assert.equal(countOf(1, 'day'), '1 day');
  });

  it('cleans the spaces and controls of a line that is all ASCII', () => {
    for (const text of ['a b', ' a b', 'a b ', 'a  b', 'a\tb', 'a b\n', 'a\x7fb', 'a \x1b[1mb'])
      assert.equal(oneLine(text), 'a b', JSON.stringify(text));
    assert.equal(oneLine(' '), '');
  });
});
