import assert from 'node:assert/strict';
import { Asides } from '../../../src/agents/kit/asides';

const aside = (name: string, subagent?: string) => ({
  names: [name],
  subagent,
  messages: async function* () {},
});
const nameOf = (taken?: { names?: string[] }) => taken?.names![0];

for (const others of [0, 3000]) {
  describe(`the asides of a session, beside ${others} that nothing mentions`, () => {
    const unmentioned = Array.from({ length: others }, (_, n) => aside(`${n}-other.txt`));

    it('follow the first message that has their whole name, in its order', async () => {
      const named = ['a.txt', 'größe (1).txt', 'c.txt', 'd.txt'].map((name) => aside(name));
      const asides = await Asides.of([...named, ...unmentioned]);
      const taken = (text: string) => asides.takeMentionedBy({ role: 'user', text }).map(nameOf);
      assert.deepEqual(taken('data.txt, c.txt2, d-txt, größe (1).txt and /tmp/a.txt'), [
        'größe (1).txt',
        'a.txt',
      ]);
      assert.deepEqual(taken('a.txt again, and c.txt'), ['c.txt']);
    });

    it('come once each at the end, the subagents first', async () => {
      const named = [aside('a.txt'), aside('one', 'one'), aside('b.txt'), aside('two', 'two')];
      const asides = await Asides.of([...named, ...unmentioned]);
      const taken = [asides.takeNext(), ...asides.takeMentionedBy({ role: 'user', text: 'a.txt' })];
      while (!asides.areAllPlaced) taken.push(asides.takeNext());
      assert.deepEqual(
        [taken.map(nameOf), asides.takeNext()],
        [['one', 'a.txt', 'two', 'b.txt', ...unmentioned.map(nameOf)], undefined],
      );
    });
  });
}
