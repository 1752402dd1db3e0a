import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { wordFinder, wordsIn } from '../../../src/system/words';
import { write } from '../../support/files';
import { newHome } from '../../support/home';

/** The same text for a seed, from so few signs that short words often occur. */
const noise = (seed: string, length: number) =>
  [...createHash('shake256', { outputLength: length }).update(seed).digest()]
    .map((byte) => 'ab\0"é日'[byte % 6])
    .join('');

describe('finding words', () => {
  it('finds among many words those that overlap, or begin alike', () => {
    const held = ['abc', 'abcd', 'bcde', 'é.'];
    const find = wordFinder([...held, 'abcx', ...Array.from({ length: 20 }, (_, n) => `no${n}`)]);
    assert.deepEqual(find(Buffer.from('xabcde é.')).sort(), held);
    assert.deepEqual(find(Buffer.from('abc')), ['abc']);
  });

  it('gives what a search for each word gives, whatever their lengths', () => {
    for (let round = 0; round < 300; round++) {
      const [text, shortest] = [noise(`text ${round}`, 1 + (round % 97)), 1 + (round % 6)];
      const made = Array.from({ length: 60 }, (_, n) => noise(`${round} ${n}`, shortest + (n % 4)));
      const words = [...new Set([...made, text.slice(0, shortest), text.slice(-shortest)])];
      assert.deepEqual(
        wordFinder(words)(Buffer.from(text)).sort(),
        words.filter((word) => text.includes(word)).sort(),
      );
    }
  });

  it('follows a list that has changed since the last file', async () => {
    const file = write(newHome().path('log'), 'first second');
    const words = ['first', ...Array.from({ length: 20 }, (_, n) => `absent ${n}`)];
    assert.deepEqual([...(await wordsIn(file, words))], ['first']);
    words[0] = 'second';
    assert.deepEqual([...(await wordsIn(file, words))], ['second']);
  });
});
