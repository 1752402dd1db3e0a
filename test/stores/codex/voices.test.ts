import assert from 'node:assert/strict';
import path from 'node:path';
import { completed, event, item, newId, prompted, reply, TIME, told } from '../../fixtures/codex';
import { jsonl, write } from '../../support/files';
import { exportsOf } from '../../support/reading';
import { readsAs, setUp } from './support';

const PREFACE = 'Another language model started to solve this problem. Here is its summary:\n';
const PICTURE = { type: 'input_image', image_url: 'data:image/png;base64,AAAA' };

function readsRecordsAs(records: object[], lines: string[], words: string[] = []) {
  const { home, store } = setUp();
  return readsAs(home, store.thread({ prompt: '', records }).id, lines, words);
}

const annotated = (role: string, text: string, annotations: object) =>
  item({ ...told(role, text).payload, internal_chat_message_metadata_passthrough: annotations });

describe('Codex: who said what', () => {
  for (const folder of ['<cwd>/old/shop</cwd>', '\nCurrent working directory: /old/shop\n']) {
    it('is listed and read from a rollout with no envelopes or events', async () => {
      const { home, store, registry } = setUp();
      const id = newId();
      const items = [
        told('user', '<user_instructions>Be brief</user_instructions>'),
        told('user', `<environment_context>${folder}</environment_context>`),
        told('user', 'Round the total'),
        reply('Rounded to cents')[2],
      ];
      const header = { id, timestamp: TIME, instructions: null, git: { branch: 'main' } };
      write(
        store.path('sessions', `rollout-2025-08-20T10-00-00-${id}.jsonl`),
        jsonl([header, { record_type: 'state' }, ...items.map(({ payload }) => payload)]),
      );
      const [{ title, cwd, branch }] = (await registry.list()).sessions;
      assert.deepEqual([title, cwd, branch], ['Round the total', '/old/shop', 'main']);
      await readsAs(home, id, ['user: Round the total', 'assistant: Rounded to cents'], ['total']);
    });
  }

  it('has a prompt as often as it was sent, with or without its event', () =>
    readsRecordsAs(
      [
        event({ type: 'user_message', kind: 'environment_context', message: 'Settings' }),
        ...[told('user', 'yes'), told('user', 'yes'), ...prompted('yes'), ...prompted('yes')],
        ...prompted('<b>pears</b> '),
      ],
      [...Array(4).fill('user: yes'), 'user: <b>pears</b> '],
      ['pears'],
    ));

  it('has what an editor or Codex added as notes', () =>
    readsRecordsAs(
      [
        ...prompted('# Context from my IDE setup:\n\n- a.ts\n\n## My request for Codex:\n Fix\n'),
        ...prompted('# Plan\n## My request:\nis mine'),
        told('user', '<skill>\nGrafting\n</skill>'),
        annotated('user', 'Later', { content_item_kinds: ['new.reminder'] }),
        annotated('user', '<skill>Typed</skill>', { content_item_kinds: ['user.text'] }),
        annotated('developer', 'Lint', { content_item_metadata: [{ provenance: { hook: true } }] }),
        ...Array(2).fill(event({ type: 'thread_goal_updated', goal: { objective: 'Figs' } })),
        event({ type: 'task_complete', error: { message: 'No quota' } }),
      ],
      [
        'note: # Context from my IDE setup:\n\n- a.ts',
        'user:  Fix',
        'user: # Plan\n## My request:\nis mine',
        'note: Grafting',
        'note: Later',
        'user: <skill>Typed</skill>',
        'note: Lint',
        'note: Goal: Figs',
        'note: No quota',
      ],
      ['a.ts', 'fix', 'grafting', 'figs', 'quota'],
    ));

  it('has commands as they were typed, and what was spoken', () =>
    readsRecordsAs(
      [
        told(
          'user',
          '<user_shell_command>\n<command>\nls\n</command>\n<result>\ncart.ts\n</result>\n</user_shell_command>',
        ),
        event({ type: 'entered_review_mode', user_facing_hint: 'the tax' }),
        ...Array(2).fill(event({ type: 'user_message', message: 'the tax' })),
        event({ type: 'exited_review_mode' }),
        {
          type: 'realtime_item',
          payload: { type: 'transcript_segment', role: 'user', text: 'Hi' },
        },
      ],
      ['user: !ls', 'note: cart.ts\n', 'user: /review the tax', 'note: the tax', 'user: Hi'],
      ['cart.ts', '!ls'],
    ));

  it('has all of a long output, after the part that the model was given', () => {
    const ran = (id: string, whole: string, output: string) => [
      item({ type: 'function_call', name: 'run', call_id: id, arguments: id }),
      completed({ type: 'CommandExecution', id, aggregated_output: whole }),
      item({ type: 'function_call_output', call_id: id, output }),
    ];
    const [cut, kept] = ['middle', 'intact'].map((word) => word.padStart(6000).padEnd(12_000));
    return readsRecordsAs(
      [...ran('a', cut, 'truncated'), ...ran('b', kept, `Output:${kept}`)],
      [
        'tool-call(run): a',
        'tool-result(run): truncated',
        `tool-result(run): ${cut}`,
        'tool-call(run): b',
        `tool-result(run): Output:${kept}`,
      ],
      ['middle', 'intact'],
    );
  });

  describe('around a compaction', () => {
    const history = [told('user', 'Pears'), told('user', `${PREFACE}So far`)];
    const compacted = {
      type: 'compacted',
      payload: { message: `${PREFACE}So far`, replacement_history: history.map((h) => h.payload) },
    };
    const summary = { ...reply('So far')[2], metadata: { compaction_output: true } };
    for (const [name, before] of Object.entries({
      'after the turns that it repeats': [...prompted('Pears'), summary],
      'at the start of a rollout': [],
    })) {
      it(`has everything once, ${name}`, () =>
        readsRecordsAs(
          [...before, compacted],
          ['user: Pears', 'note: So far', 'note: [Compacted]'],
          ['pears', 'so far', 'compacted'],
        ));
    }
  });

  it('has the images that it stores, and no others', async () => {
    const { home, store } = setUp();
    const wrapped = [{ text: '<image name=[Image #1]>' }, PICTURE, { text: '</image>' }];
    const remote = { ...PICTURE, image_url: 'https://example.invalid/a.png' };
    const records = [
      item({ type: 'message', role: 'user', content: [...wrapped, { text: 'Look' }] }),
      event({ type: 'user_message', message: 'Look', local_images: ['/a.png'] }),
      item({ type: 'function_call_output', output: [remote] }),
      item({ type: 'image_generation_call', revised_prompt: 'A pear', result: 'AAAA' }),
    ];
    const { messages } = await exportsOf(home, store.thread({ prompt: '', records }).id);
    assert.deepEqual(
      messages.map(({ text, images, at }) => [text, images?.length, at]),
      [
        ['Look\n[image]', 1, TIME],
        ['[image]', undefined, TIME],
        ['A pear', undefined, TIME],
        ['[image]', 1, TIME],
      ],
    );
  });

  for (const isShared of [false, true]) {
    it(`has ${isShared ? 'a shared' : 'its own'} paste after the prompt that sent it`, async () => {
      const { home, store } = setUp();
      const [{ file, prompt }, other] = [store.paste('A long quince'), store.paste('Not ours')];
      write(path.join(path.dirname(file), 'sheet.xlsx'), 'PK\0');
      if (isShared) store.thread({ prompt });
      const records = [...prompted(`${prompt}\n\n## My request:\nRead it\n`), ...reply(other.file)];
      await readsAs(
        home,
        store.thread({ prompt: '', records }).id,
        [
          `note: ${prompt}`,
          'user: Read it',
          'user: A long quince',
          'note: [Left out: sheet.xlsx, which is not text.]',
          `assistant: ${other.file}`,
        ],
        ['quince'],
      );
    });
  }
});
