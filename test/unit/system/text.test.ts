import assert from 'node:assert/strict';
import { countOf, oneLine } from '../../../src/system/text';

describe('text for people', () => {
  it('is one line with single spaces, whether or not it is ASCII', () => {
    const spellings = ['a b', ' a b', 'a b ', 'a  b', 'a\tb', 'a b\n', 'a\x7fb', 'a\u00a0b'];
    assert.deepEqual([...new Set(spellings.map(oneLine))], ['a b']);
  });

  it('groups the digits of a large count', () => {
    assert.deepEqual(
      [1, 999, 1000].map((count) => countOf(count, 'session')),
      ['1 session', '999 sessions', '1,000 sessions'],
    );
  });
});
