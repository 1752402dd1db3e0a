import assert from 'node:assert/strict';
import fs from 'node:fs';
import { SEEK_ABOVE } from '../../../src/agents/kit/conversation';
import { completed, event, item, newId, prompted, reply, spawning } from '../../fixtures/codex';
import { append, read, write } from '../../support/files';
import { linesOf } from '../../support/reading';
import { readsAs, setUp } from './support';

const turn = (text: string) => [...prompted(text), ...reply('Ok')];
/** A last turn, and the event that ends it. */
const drops = turn('').length + 1;
const started = (turn_id: string) => event({ type: 'task_started', turn_id });
const forkedFrom = ({ id }: { id: string }) =>
  `note: [Forked from ${id}, which keeps any subagents and pastes of the turns above.]`;

describe('Codex: the history of a thread', () => {
  it('has rolled-back turns as undone', async () => {
    const { home, store } = setUp();
    const back = (num_turns: number) => event({ type: 'thread_rolled_back', num_turns });
    const records = [
      ...[...prompted('Two'), ...turn('Three'), back(1), back(0)],
      ...[...prompted('Four'), back(2), ...prompted('Five')],
    ];
    const { id } = store.thread({ prompt: 'One', legacy: true, records });
    await readsAs(
      home,
      id,
      [
        'user: One',
        'user [undone]: Two',
        'user [undone]: Three',
        'assistant [undone]: Ok',
        'user [undone]: Four',
        'user: Five',
      ],
      ['three'],
    );
  });

  it('has reverted turns as undone, with a segment that a later revert passed over', async () => {
    const { home, store } = setUp();
    const first = store.thread({ prompt: 'One', records: turn('Two') });
    store.thread({ prompt: 'Three', reverts: first });
    store.thread({ prompt: 'Four', reverts: first, drops });
    await readsAs(home, first.id, [
      'user: One',
      'user [undone]: Two',
      'assistant [undone]: Ok',
      'user [undone]: Three',
      'user: Four',
    ]);
  });

  it('undoes nothing for a segment whose first line is damaged', async () => {
    const { home, store } = setUp();
    const first = store.thread({ prompt: 'One' });
    const { file } = store.thread({ prompt: 'Two', reverts: first });
    write(file, read(file).slice(1));
    assert.deepEqual(await linesOf(home, first.id), [
      'user: One',
      'note: [Left out: 1 record that cannot be read.]',
      'user: Two',
    ]);
  });

  it('begins, in a fork, with what each source had when it was forked', async () => {
    const { home, store, registry } = setUp();
    const root = store.thread({ prompt: 'Quince', records: turn('Later'), compressed: true });
    const source = store.thread({ prompt: 'Two', forkOf: root, drops, archived: true });
    const { id } = store.thread({ prompt: 'Three', forkOf: source });
    assert.equal((await registry.search({ text: 'later' })).total, 1);
    await readsAs(
      home,
      id,
      ['user: Quince', forkedFrom(root), 'user: Two', forkedFrom(source), 'user: Three'],
      ['quince', root.id],
    );
  });

  it('has the turns of a source that is in the trash with its fork', async () => {
    const { home, store, remove } = setUp();
    const source = store.thread({ prompt: 'One' });
    const { id } = store.thread({ prompt: 'Two', forkOf: source });
    const before = await linesOf(home, id);
    assert.equal(before[0], 'user: One');
    await remove(source.id, id);
    assert.deepEqual(await linesOf(home, id), before);
  });

  it('marks the turns of a source that is gone', async () => {
    const { home, store } = setUp();
    const source = store.thread({ prompt: 'One' });
    const { id } = store.thread({ prompt: 'Two', forkOf: source });
    fs.rmSync(source.file);
    assert.deepEqual(await linesOf(home, id), [
      `note: [Left out: the earlier turns. They are in ${source.id}, which cannot be found.]`,
      'user: Two',
    ]);
  });

  for (const legacy of [false, true]) {
    it(`has a subagent where it began, without its copy of the parent${legacy ? ', in the old format' : ''}`, async () => {
      const { home, store } = setUp();
      const copy = [started(newId()), ...prompted('Quince')];
      const parent = store.thread({ prompt: '', legacy, records: copy });
      const meta = legacy ? {} : { subagent_history_start_ordinal: 6 };
      const child = store.thread({
        prompt: '',
        legacy,
        parent,
        meta: { ...meta, forked_from_id: parent.id },
        records: copy,
      });
      append(child.file, [started(newId()), ...prompted('Graft')]);
      append(parent.file, [...spawning(child.id), ...reply('Ok')]);
      assert.deepEqual(await linesOf(home, child.id), ['user: Quince', 'user: Graft']);
      await readsAs(
        home,
        parent.id,
        [
          'user: Quince',
          'tool-call(spawn_agent): message: Help',
          `user [${child.id}]: Graft`,
          `tool-result(spawn_agent): agent_id: ${child.id}`,
          'assistant: Ok',
        ],
        ['quince', 'graft'],
      );
    });
  }

  it('has a subagent that is called by name at its event, and one that is not called last', async () => {
    const { home, store } = setUp();
    const parent = store.thread({ prompt: 'One' });
    const guardian = store.thread({ prompt: 'Judge', parent });
    const content = [{ text: 'Task' }, { type: 'encrypted_content', encrypted_content: 'xyz' }];
    const records = [item({ type: 'agent_message', content })];
    const { id } = store.thread({ prompt: '', parent, records });
    append(parent.file, [
      completed({ type: 'SubAgentActivity', agent_thread_id: id }),
      ...reply('Ok'),
    ]);
    await readsAs(home, parent.id, [
      'user: One',
      `note [${id}]: Task\n[encrypted]`,
      'assistant: Ok',
      `user [${guardian.id}]: Judge`,
    ]);
  });

  it('opens at the end of a large fork, and still begins with its source', async () => {
    const { store, registry } = setUp();
    const { id, file } = store.thread({ forkOf: store.thread({ prompt: 'First' }) });
    const filler = reply('x'.repeat(64 * 1024))[2];
    append(file, Array(SEEK_ABOVE / (64 * 1024)).fill(filler));
    append(file, prompted(store.paste('Last').prompt));
    const page = async (place: 'start' | 'end') =>
      (await registry.read({ ref: { id }, place })).messages.map(({ text }) => text);
    assert.deepEqual([(await page('start'))[0], (await page('end')).at(-1)], ['First', 'Last']);
  });
});
