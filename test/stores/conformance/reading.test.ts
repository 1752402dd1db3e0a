import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { byId } from '../../support/answers';
import { newHome, type TestHome } from '../../support/home';
import { exportsOf } from '../../support/reading';
import { forEveryAgent } from '../../support/subjects';

/** Taken from the bytes of every file, so that no reader of ours decides what is looked for. */
function wordsIn(home: TestHome) {
  const texts = fs
    .readdirSync(home.root, { recursive: true, encoding: 'utf8' })
    .map((name) => path.join(home.root, name))
    .filter((file) => fs.lstatSync(file).isFile())
    .map((file) => fs.readFileSync(file, 'latin1').toLowerCase());
  return new Set(texts.flatMap((text) => text.match(/\b[a-z]{4,20}\b/g) ?? []));
}

forEveryAgent('reading', ({ build }) => {
  for (const state of ['live', 'tombstoned'] as const) {
    it(`has in both exports and in Find whatever a search finds, while ${state}`, async () => {
      const home = newHome();
      const { id, canary } = build(home);
      const [registry, words] = [home.registry(), wordsIn(home).add(canary.toLowerCase())];
      if (state === 'tombstoned') await registry.delete({ select: byId(id) });
      const { messages, markdown } = await exportsOf(home, id);
      const texts = messages.map(({ text }) => text.toLowerCase());
      let found = 0;
      for (const text of words) {
        const { sessions } = await registry.search({ text, state });
        const hit = sessions.find(({ sessionId }) => sessionId === id);
        const isExported = texts.some((each) => each.includes(text));
        assert.equal(hit !== undefined, isExported, `found or exported, not both: ${text}`);
        if (!hit) continue;
        found++;
        assert.ok(markdown.toLowerCase().includes(text), text);
        const finds = (await registry.find({ ref: { id }, text })).messages;
        for (const { digest } of hit.snippets)
          assert.ok(
            finds.some((each) => each.digest === digest),
            `no place for: ${text}`,
          );
      }
      assert.ok(found > 0);
    });
  }

  it('reads the same from the trash, and from either end', async () => {
    const home = newHome();
    const { id } = build(home);
    const registry = home.registry();
    const { messages } = await exportsOf(home, id);
    const [first, last] = [
      await registry.read({ ref: { id }, place: 'start' }),
      await registry.read({ ref: { id }, place: 'end' }),
    ];
    assert.deepEqual(last.messages, first.messages);
    await registry.delete({ select: byId(id) });
    assert.deepEqual((await exportsOf(home, id)).messages, messages);
  });
});
