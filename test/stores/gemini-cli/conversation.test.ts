import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { SEEK_ABOVE } from '../../../src/agents/kit/conversation';
import { GeminiProject, message, PIXEL, shellRun, START, toolRun } from '../../fixtures/gemini-cli';
import { byId } from '../../support/answers';
import { jsonl, write } from '../../support/files';
import { newHome } from '../../support/home';
import { linesOf } from '../../support/reading';

const ACKNOWLEDGEMENT = 'Got it. Thanks for the additional context!';
const REFERENCES = '\n--- Content from referenced files ---';
const image = { inlineData: { mimeType: 'image/png', data: PIXEL } };

/** A message as Gemini writes it from the model's history. */
const turn = (type: string, ...parts: (string | object)[]) =>
  message(type, '', START, {
    content: parts.map((part) => (typeof part === 'string' ? { text: part } : part)),
  });
const removal = (messages: { id: string }[]) => ({
  $patch: { removeIds: messages.map(({ id }) => id) },
});

function sessionWith(messages: object[]) {
  const home = newHome();
  const [project, registry] = [new GeminiProject(home.root), home.registry()];
  const { id } = project.session({ unsaid: true, messages });
  return {
    project,
    registry,
    id,
    /** After the session context, both live and in the trash. */
    async readsAs(...expected: string[]) {
      assert.deepEqual(await linesOf(home, id), ['note: Hi', ...expected]);
      await registry.delete({ select: byId(id) });
      assert.deepEqual(await linesOf(home, id), ['note: Hi', ...expected]);
    },
    /** The role of each hit, which the reader must be able to place. */
    async hits(text: string) {
      const snippets = (await registry.search({ text })).sessions.flatMap((each) => each.snippets);
      const { messages: places } = await registry.find({ ref: { id }, text });
      for (const { digest } of snippets) assert.ok(places.some((each) => each.digest === digest));
      return snippets.map(({ role }) => role);
    },
  };
}

describe('Gemini CLI: a compressed conversation', () => {
  const tool = { id: 'ls_1', name: 'ls' };
  const result = { functionResponse: { ...tool, response: { output: 'a.ts' } } };
  const expanded = 'Review the zebra';
  const originals = [
    message('user', 'Yes'),
    message('gemini', 'One'),
    message('user', expanded, START, { displayContent: [{ text: '/review' }] }),
    message('gemini', '', START, {
      thoughts: [{ subject: 'Plan', description: 'Look first' }],
      toolCalls: [{ ...tool, args: { dir: '.' }, result: [result] }],
    }),
    turn('user', result),
    message('gemini', 'Two words'),
    message('user', 'Yes'),
    message('gemini', 'Three'),
  ];
  const rewritten = [
    turn('user', '<state_snapshot>walrus</state_snapshot>'),
    turn('gemini', ACKNOWLEDGEMENT),
    turn('user', expanded),
    turn(
      'gemini',
      { text: '**Plan** Look first', thought: true },
      { functionCall: { ...tool, args: { dir: '.' } } },
    ),
    turn('user', result),
    turn('gemini', 'Two ', 'words'),
    turn('user', 'Yes'),
    turn('gemini', 'Three'),
  ];
  const lines = (mark: string) => [
    'user: Yes',
    'assistant: One',
    'user: /review',
    `note: ${expanded}`,
    'thinking: Plan\nLook first',
    'tool-call(ls): dir: .',
    'tool-result(ls): a.ts',
    'assistant: Two words',
    `user${mark}: Yes`,
    `assistant${mark}: Three`,
    'note: <state_snapshot>walrus</state_snapshot>',
    `note: ${ACKNOWLEDGEMENT}`,
  ];
  const forms = {
    'a patch': [...rewritten, removal(originals)],
    'a new history': [{ $set: { messages: rewritten } }],
  };
  for (const [form, records] of Object.entries(forms)) {
    it(`has each turn once, and the summary as a note, after ${form}`, async () => {
      const { readsAs, hits } = sessionWith([...originals, ...records, message('user', 'Yes')]);
      assert.deepEqual(
        [await hits('zebra'), await hits('walrus'), await hits('look first')],
        [['note'], ['note'], ['thinking']],
      );
      await readsAs(...lines(''), 'user: Yes');
    });

    it(`marks the first writing of a kept turn that is rewound after ${form}`, () =>
      sessionWith([...originals, ...records, { $rewindTo: rewritten[6].id }]).readsAs(
        ...lines(' [undone]'),
      ));
  }

  it('takes the summary from a patch that reuses ids, and undoes nothing', () => {
    const said = ['A', 'B', 'C', 'D'].map((text, at) => message(at % 2 ? 'gemini' : 'user', text));
    const updates = ['Summary', ACKNOWLEDGEMENT].map((text, at) => ({
      id: said[at].id,
      content: [{ text }],
    }));
    const patch = { $patch: { updates, ...removal(said.slice(2)).$patch } };
    return sessionWith([...said, patch]).readsAs(
      ...['user: A', 'assistant: B', 'user: C', 'assistant: D', 'note: Summary'],
    );
  });

  it('is read from the end of a large transcript, without copies of far turns', async () => {
    const filler = Array.from({ length: 40 }, () => message('info', 'x'.repeat(SEEK_ABOVE / 32)));
    const { registry, id } = sessionWith([
      ...originals,
      ...filler,
      ...Array.from({ length: 500 }, (_, at) => message('info', `Notice ${at}`)),
      ...forms['a patch'],
      message('user', 'Last'),
    ]);
    const { messages } = await registry.read({ ref: { id }, place: 'end' });
    assert.deepEqual(
      messages.slice(-2).map(({ text }) => text),
      [ACKNOWLEDGEMENT, 'Last'],
    );
  });

  it('is read from the end of a large transcript, without a history that was written again whole', async () => {
    const filler = Array.from({ length: 40 }, () => message('info', 'x'.repeat(SEEK_ABOVE / 32)));
    const notices = Array.from({ length: 500 }, (_, at) => message('info', `Notice ${at}`));
    const { registry, id } = sessionWith([
      ...originals,
      ...filler,
      ...notices,
      { $set: { messages: originals } },
      message('user', 'Last'),
    ]);
    const { messages } = await registry.read({ ref: { id }, place: 'end' });
    assert.deepEqual(
      messages.slice(-2).map(({ text }) => text),
      ['Notice 499', 'Last'],
    );
  });
});

describe('Gemini CLI: what was said', () => {
  it('is undone by a rewind or a cancelled request, but not by a resume', () => {
    const [rewound, cancelled] = [message('user', 'Wrong'), message('user', 'Slow')];
    const [early, late] = [message('info', 'Saved'), message('info', 'Bye')];
    return sessionWith([
      rewound,
      message('gemini', 'Oh'),
      { $rewindTo: rewound.id },
      cancelled,
      removal([cancelled]),
      early,
      message('user', 'Slow'),
      removal([early]),
      late,
      { $rewindTo: late.id },
    ]).readsAs(
      'user [undone]: Wrong',
      'assistant [undone]: Oh',
      'user [undone]: Slow',
      'note: Saved',
      'user: Slow',
      'note: Bye',
    );
  });

  it('is in the voice of the person only as it was typed, in the title too', async () => {
    const editor = "Here is the user's editor context as a JSON object.\n```json\n{}\n```";
    const hint =
      'User steering update:\n<user_input>\nSkip it\n</user_input>\nInternal instruction';
    const interrupted = '[The previous response was interrupted before it completed.]';
    const { readsAs, registry } = sessionWith([
      message('user', editor),
      turn('user', ' See @a.ts', REFERENCES, '\nContent from @a.ts:\n', 'let a;'),
      turn('user', 'Go', '<hook_context>On main</hook_context>'),
      message('user', 'Please continue.', START, { displayContent: [{ text: 'Go' }] }),
      turn('user', hint, { functionResponse: { name: 'ls', response: { error: 'Denied' } } }),
      turn('gemini', interrupted),
      shellRun('echo `pwd`'),
    ]);
    assert.equal((await registry.list()).sessions[0].title, 'See @a.ts');
    await readsAs(
      `note: ${editor}`,
      'user:  See @a.ts',
      `note: ${REFERENCES.trim()}\nContent from @a.ts:\nlet a;`,
      'user: Go',
      'note: On main',
      'note: Please continue.',
      'user: Skip it',
      'tool-result(ls): error: Denied',
      `note: ${interrupted}`,
      'user: !echo `pwd`',
      'note: ok',
    );
  });

  it('has the images of prompts and tools, and marks other files', async () => {
    const tool = { id: 'read_1', name: 'read_file' };
    const result = [{ functionResponse: { ...tool, response: { output: 'Binary' } } }, image];
    const { readsAs, registry, id } = sessionWith([
      turn('user', 'Look', image, { inlineData: { mimeType: 'application/pdf', data: 'AA==' } }),
      message('gemini', '', START, { toolCalls: [{ ...tool, result }] }),
      turn('user', ...result),
    ]);
    const { messages } = await registry.read({ ref: { id } });
    for (const { address } of [messages[2], messages[4]])
      assert.equal((await registry.image({ ref: { id }, address, index: 0 })).data, PIXEL);
    await readsAs(
      'user: Look',
      'user: [image]\n[application/pdf]',
      'tool-call(read_file): ',
      'tool-result(read_file): Binary\n[image]',
    );
  });

  it('has nested subagents at their calls', () => {
    const [child, inner] = [randomUUID(), randomUUID()];
    const { project, id, readsAs } = sessionWith(toolRun('ask', 'Told', { agentId: child }));
    const more = toolRun('dig', 'See grep_1.txt', { agentId: inner });
    const lines = (records: object[]) => jsonl([{ kind: 'subagent' }, ...records]);
    write(project.path('chats', id, `${child}.jsonl`), lines(more));
    write(project.path('chats', child, `${inner}.jsonl`), lines([message('gemini', 'Deep')]));
    write(project.path('tool-outputs', `session-${child}`, 'grep_1.txt'), 'Long');
    return readsAs(
      'tool-call(run_shell_command): command: ask',
      `tool-call(run_shell_command) [${child}]: command: dig`,
      `assistant [${inner}]: Deep`,
      `tool-result(run_shell_command) [${child}]: See grep_1.txt`,
      `tool-result(run_shell_command) [${child}]: Long`,
      'tool-result(run_shell_command): Told',
    );
  });

  it('has output once, though Gemini has masked it or copied its folder', async () => {
    const run = toolRun('ls', 'Old output');
    const masked = `<tool_output_masked>\nFull output available at: /ls_ls_1_k3x9q.txt\n</tool_output_masked>`;
    const content = [{ functionResponse: { response: { output: masked } } }];
    const { project, id, readsAs, hits } = sessionWith([
      ...run,
      { $patch: { updates: [{ id: run[3].id, content }] } },
    ]);
    write(project.path('tool-outputs', `session-${id}`, 'ls_ls_1_k3x9q.txt'), 'Old output\n');
    write(project.path('tool-outputs', `session-${id}`, 'cat_1234.txt'), 'Loose');
    write(project.oldPath('tool-outputs', `session-${id}`, 'cat_1234.txt'), 'Loose');
    assert.deepEqual(await hits('old output'), ['tool-result']);
    await readsAs(
      'tool-call(run_shell_command): command: ls',
      'tool-result(run_shell_command): Old output',
      'tool-result: Loose',
    );
  });
});
