import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { scout } from '../../../src/system/scout';
import { ClaudeStore } from '../../fixtures/claude-code';
import { append, jsonl, write } from '../../support/files';
import { CLI, newHome } from '../../support/home';

const scoutScript = path.join(path.dirname(CLI), 'lib-scout.js');
const said = (text: string) => ({ type: 'user', uuid: text, message: { content: text } });

describe('a search with a second thread', () => {
  it('finds what has changed since the listing whose files the thread was given', async () => {
    const home = newHome();
    const store = new ClaudeStore(home.root);
    const registry = home.registry({ scoutScript });
    const found = async (request = {}) => {
      const { sessions, warnings } = await registry.search({ text: 'NEEDLE', ...request });
      assert.deepEqual(warnings, []);
      return sessions.map(({ sessionId }) => sessionId).sort();
    };
    const [old, grown, withSubagent, removed] = ['a needle', 'b', 'c', 'd needle'].map((reply) =>
      store.session({ reply }),
    );
    // Enough to be worth a thread.
    for (let count = 0; count < 4; count++) store.session({ padding: 26e6 });
    assert.deepEqual(await found(), [old.id, removed.id].sort());

    append(grown.transcript, [said('now a needle')]);
    write(path.join(withSubagent.side, 'subagents', 'agent-1.jsonl'), jsonl([said('its needle')]));
    fs.rmSync(removed.transcript);
    const added = store.session({ reply: 'a new needle' });
    const expected = [old.id, grown.id, withSubagent.id, added.id].sort();
    assert.deepEqual(await found(), expected);
    assert.deepEqual(await found({ project: old.cwd }), expected);
  });

  it('rules out only the files that lack the text, and leaves those that the search has taken', async () => {
    const home = newHome();
    const long = 'x'.repeat(300_000);
    const contents = ['hay\n', 'a needle\n', `${long}\n`, `${long} needle`, 'hay\n'];
    const files = contents.map((content, index) => write(home.path(`${index}.jsonl`), content));
    const states = Uint8Array.of(0, 0, 0, 0, 2);
    await scout({ files, text: 'Needle', states }, () => assert.fail());
    assert.deepEqual([...states], [1, 0, 1, 0, 2]);
  });
});
