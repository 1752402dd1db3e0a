import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { listItems } from '../../../src/agents/kit/list-items';
import { write } from '../../support/files';
import { newHome } from '../../support/home';

async function itemsOf(file: string, key?: string) {
  const trail = { start: 0, horizon: Infinity, offset: 0, damaged: 0 };
  return { items: await Array.fromAsync(listItems({ trail }, file, key)), damaged: trail.damaged };
}

describe('the items of a JSON list', () => {
  it('are those that JSON.parse finds, in any spacing and after a decoy', async () => {
    const file = newHome().path('list.json');
    const lists = fc.array(fc.record({ value: fc.jsonValue({ maxDepth: 3 }), text: fc.string() }));
    const property = fc.asyncProperty(lists, fc.constantFrom(0, 2), async (messages, indent) => {
      const expected = { items: JSON.parse(JSON.stringify(messages)), damaged: 0 };
      const document = { decoy: { messages: [{}] }, name: 'messages', other: [{}], messages };
      write(file, `\ufeff${JSON.stringify(document, null, indent).replaceAll('\n', '\r\n')}`);
      assert.deepEqual(await itemsOf(file, 'messages'), expected);
      assert.deepEqual(
        await itemsOf(write(file, JSON.stringify(messages, null, indent))),
        expected,
      );
    });
    await fc.assert(property, { seed: 20270101, numRuns: 100 });
  });

  it('may span several reads, and end where the file is torn', async () => {
    const items = [{ text: '\\"}é'.repeat(200_000) }, { text: 'Short' }];
    const file = write(
      newHome().path('list.json'),
      JSON.stringify([...items, { cut: 1 }]).slice(0, -3),
    );
    assert.deepEqual(await itemsOf(file), { items, damaged: 1 });
  });
});
