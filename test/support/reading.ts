import assert from 'node:assert/strict';
import type { PlainMessage } from '../../src/core/read/read';
import { byId, verdicts, YES } from './answers';
import { read } from './files';
import { newHome, type TestHome } from './home';
import { tracesOfOther } from './promises';

/** What a fixture is to put in a session. Each needs escaping, or is in another script. */
export const SAID = {
  user: 'Why does "C:\\shop/cart" <fail> & stall?\nПочему ПАДАЕТ 購物車 🛒',
  assistant: 'Because of **Überlauf** in `total()`.',
  toolInput: 'grep -rn "ÉTAGE" src/',
  toolOutput: 'src/cart.ts:7:\tΟΔΥΣΣΕΥΣ was here',
  /** In a subagent's conversation or a file of output, which the session calls before its last reply. */
  aside: 'only-in-the-sidelines',
};

export interface Readable {
  id: string;
  /** The parts of `SAID` that this agent does not store. */
  lacks?: (keyof typeof SAID)[];
}

export async function exportsOf(home: TestHome, id: string) {
  const exported = async (format: 'json' | 'markdown') => {
    const to = home.path(`export.${format}`);
    await home.registry().export({ refs: [{ id }], format, to });
    return read(to);
  };
  const messages: PlainMessage[] = JSON.parse(await exported('json')).messages;
  return { messages, markdown: await exported('markdown') };
}

/** A session's messages from its start, one line each: `role(tool) [marks]: text`. */
export async function linesOf(home: TestHome, id: string) {
  return (await exportsOf(home, id)).messages.map(({ role, tool, subagent, undone, text }) => {
    const marks = [undone && 'undone', subagent].filter(Boolean).join(' ');
    return `${role}${tool ? `(${tool})` : ''}${marks && ` [${marks}]`}: ${text}`;
  });
}

/** Its lines, which must be the same in the trash. */
export async function liveAndTrashed(home: TestHome, id: string) {
  const { messages } = await exportsOf(home, id);
  const lines = await linesOf(home, id);
  assert.deepEqual(verdicts(await home.registry().delete({ select: byId(id) })), ['deleted']);
  assert.deepEqual((await exportsOf(home, id)).messages, messages);
  return { lines, images: messages.flatMap(({ images }) => images ?? []) };
}

export const png = (bytes: string) => ({ mediaType: 'image/png', data: btoa(bytes) });

/** What every agent must pass. `build` writes a session that has `SAID`, and at least one other. */
export function isReadAndSearched(build: (home: TestHome) => Readable) {
  for (const state of ['live', 'tombstoned'] as const) {
    const setUp = async () => {
      const home = newHome();
      const { id, lacks = [] } = build(home);
      const registry = home.registry();
      if (state === 'tombstoned')
        assert.deepEqual(verdicts(await registry.delete({ select: byId(id) })), ['deleted']);
      return { id, home, registry, has: (part: keyof typeof SAID) => !lacks.includes(part) };
    };

    it(`is read in order while ${state}`, async () => {
      const { id, registry, has } = await setUp();
      const { messages } = await registry.read({ ref: { id } });
      const roles = {
        user: 'user',
        toolInput: 'tool-call',
        toolOutput: 'tool-result',
        assistant: 'assistant',
      };
      const places = (Object.keys(roles) as (keyof typeof roles)[])
        .filter(has)
        .map((part) =>
          messages.findIndex(({ role, text }) => role === roles[part] && text.includes(SAID[part])),
        );
      assert.ok(!places.includes(-1), JSON.stringify(messages));
      assert.equal(places[0], Math.min(...places));
    });

    it(`is exported whole, once and as it was typed, while ${state}`, async () => {
      const { id, home, has } = await setUp();
      const { messages, markdown } = await exportsOf(home, id);
      const parts = (Object.keys(SAID) as (keyof typeof SAID)[]).filter(has);
      const holding = (part: keyof typeof SAID) =>
        messages.filter(({ text }) => text.includes(SAID[part]));
      for (const part of parts) {
        assert.equal(holding(part).length, 1, `${part} in ${JSON.stringify(messages)}`);
        assert.ok(markdown.includes(SAID[part]), part);
      }
      assert.equal(holding('user')[0].text, SAID.user);
      if (has('aside') && has('assistant'))
        assert.ok(
          messages.indexOf(holding('aside')[0]) < messages.indexOf(holding('assistant')[0]),
        );
    });

    it(`is searched literally, in any case and script, while ${state}`, async () => {
      const { id, registry, has } = await setUp();
      const hits = async (text: string) => {
        const { sessions, warnings } = await registry.search({ text, state });
        assert.deepEqual(warnings, []);
        return sessions.map(({ sessionId }) => sessionId);
      };
      const queries = {
        user: ['"c:\\SHOP/cart" <fail> &', 'почему падает', '購物車', '🛒', '?\nп'],
        assistant: ['**üBERLAUF**'],
        toolInput: ['"étage"'],
        toolOutput: [':\tοδυσσευς'],
        aside: ['Only-In-The-Sidelines'],
      };
      for (const part of (Object.keys(queries) as (keyof typeof SAID)[]).filter(has)) {
        for (const query of queries[part]) assert.deepEqual(await hits(query), [id], query);
      }
      for (const absent of ['c:.shop', 'timestamp', '"role"'])
        assert.deepEqual(await hits(absent), [], absent);
    });
  }
}

/**
 * `build` writes two sessions, with the canaries `CANARY-gone` and `CANARY-other`, and then removes
 * the first as its agent's own delete or sweep does.
 */
export function hasItsLeftoversCleaned(
  build: (home: TestHome) => { id: string; state(): unknown },
) {
  it('has the leftovers of a gone session suggested, moved, put back and purged', async () => {
    const home = newHome();
    const { id, state } = build(home);
    const [registry, before] = [home.registry(), state()];
    const kept = tracesOfOther(home);
    const suggested = async () => {
      const { groups, warnings } = await registry.suggest();
      assert.deepEqual(warnings, []);
      return groups
        .flatMap(({ id, sessions }) => (id === 'leftovers' || id === 'prompts' ? sessions : []))
        .map(({ sessionId }) => sessionId);
    };
    const request = { select: { group: byId(id) } };
    assert.ok(home.traces('CANARY-gone').length > 0 && kept.length > 0);
    assert.deepEqual(await suggested(), [id]);
    assert.deepEqual(verdicts(await registry.delete(request, YES)), ['deleted']);
    assert.deepEqual(await suggested(), []);
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    assert.deepEqual(state(), before);
    await registry.delete(request, YES);
    assert.deepEqual(verdicts(await registry.purge({ select: byId(id) }, YES)), ['purged']);
    assert.deepEqual([home.traces('CANARY-gone'), tracesOfOther(home)], [[], kept]);
  });
}
