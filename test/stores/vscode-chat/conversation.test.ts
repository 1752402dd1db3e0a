import assert from 'node:assert/strict';
import { request, VsCodeStore } from '../../fixtures/vscode-chat';
import { byId } from '../../support/answers';
import { newHome } from '../../support/home';
import { linesOf } from '../../support/reading';

const IMAGE = 'AQID';

const invocation = (toolId: string, toolCallId: string, fields: object = {}) => ({
  kind: 'toolInvocationSerialized',
  toolId,
  toolCallId,
  invocationMessage: { value: `Using ${toolId}` },
  ...fields,
});

/** What Copilot records of its calls, each given as an id, a name, arguments and a result's content. */
const recorded = (...calls: [string, string, object, unknown[]][]) => ({
  toolCallRounds: calls.map(([id, name, input]) => ({
    toolCalls: [{ id, name, arguments: JSON.stringify(input) }],
  })),
  toolCallResults: Object.fromEntries(calls.map(([id, , , content]) => [id, { content }])),
});

/** A chat whose request "Go" has these fields. */
function chatWith(fields: object, ...later: object[]) {
  const home = newHome();
  const registry = home.registry();
  const changes = Object.entries(fields).map(([key, v]) => ({
    kind: 1,
    k: ['requests', 0, key],
    v,
  }));
  const { id } = new VsCodeStore(home.root)
    .workspace()
    .chat('Go', { changes: [...changes, ...later] });
  return {
    registry,
    id,
    /** After the prompt, both live and in the trash. */
    async readsAs(...expected: string[]) {
      assert.deepEqual(await linesOf(home, id), ['user: Go', ...expected]);
      await registry.delete({ select: byId(id) });
      assert.deepEqual(await linesOf(home, id), ['user: Go', ...expected]);
    },
    async images() {
      const { messages } = await registry.read({ ref: { id } });
      const shown = messages.filter(({ text }) => text.includes('[image]'));
      const read = shown.map(({ address }) => registry.image({ ref: { id }, address, index: 0 }));
      return (await Promise.all(read)).map(({ data }) => data);
    },
  };
}

describe('VS Code Chat: tools', () => {
  const tree = {
    node: {
      type: 1,
      children: [
        { type: 2, text: 'File: ' },
        { type: 1, children: [{ type: 2, text: 'a.js' }] },
        { type: 2, text: 'let a;', lineBreakBefore: true },
      ],
    },
  };
  const terminal = {
    kind: 'terminal',
    commandLine: { original: 'ls' },
    terminalCommandOutput: { text: '\x1b[1ma.js\x1b[0m\r\nb.js' },
  };
  const metadata = recorded(
    ['c1__vscode-1', 'read_file', { filePath: '/a.js' }, [{ value: tree }]],
    ['c2__vscode-2', 'run_in_terminal', { command: 'ls' }, [{ value: 'a.js\nb.js\nExit 0' }]],
  );
  for (const [release, ids] of [
    ['by their ids', ['c1', 'c2']],
    ['by their order, where the ids differ', ['x', 'y']],
  ] as const) {
    it(`have the arguments and results that Copilot recorded, once, ${release}`, () =>
      chatWith({
        response: [
          invocation('copilot_readFile', ids[0]),
          invocation('run_in_terminal', ids[1], { toolSpecificData: terminal }),
        ],
        result: { metadata },
      }).readsAs(
        'tool-call(copilot_readFile): filePath: /a.js',
        'tool-result(copilot_readFile): File: a.js\nlet a;',
        'tool-call(run_in_terminal): command: ls',
        'tool-result(run_in_terminal): a.js\nb.js\nExit 0',
      ));
  }

  it('come before the last reply if VS Code did not show them', () =>
    chatWith({
      response: [invocation('run_in_terminal', 'x'), { value: 'Done.' }],
      result: { metadata },
    }).readsAs(
      'tool-call(run_in_terminal): command: ls',
      'tool-result(run_in_terminal): a.js\nb.js\nExit 0',
      'tool-call(read_file): filePath: /a.js',
      'tool-result(read_file): File: a.js\nlet a;',
      'assistant: Done.',
    ));

  it('have what VS Code showed where Copilot recorded nothing', () =>
    chatWith({
      response: [
        invocation('shell', 'a', { toolSpecificData: terminal }),
        invocation('find', 'b', { resultDetails: [{ path: '/a.js' }, { uri: { path: '/b.js' } }] }),
      ],
    }).readsAs(
      'tool-call(shell): ls',
      'tool-result(shell): a.js\nb.js',
      'tool-call(find): Using find',
      'tool-result(find): /a.js\n/b.js',
    ));

  it('have their images in every form, but no remote one', async () => {
    const mimeType = 'image/png';
    const element = (src: string) => ({ value: { node: { ctor: 3, props: { src } } } });
    const { images } = chatWith({
      response: [
        invocation('a', 'a', {
          resultDetails: { output: [{ type: 'embed', mimeType, value: IMAGE }] },
        }),
        invocation('b', 'b', {
          resultDetails: { output: { type: 'data', mimeType, base64Data: IMAGE } },
        }),
      ],
      result: {
        metadata: recorded(
          ['a', 'a', {}, [{ mimeType, data: IMAGE }]],
          ['c', 'c', {}, [{ mimeType, data: { type: 'Buffer', data: [1, 2, 3] } }]],
          ['d', 'd', {}, [element(`data:image/png;base64,${IMAGE}`)]],
        ),
      },
    });
    assert.deepEqual(await images(), Array(4).fill(IMAGE));
    const remote = recorded(['e', 'e', {}, [element('https://example.invalid/a.png')]]);
    await assert.rejects(chatWith({ result: { metadata: remote } }).images(), /no longer has/);
  });

  it('stand inside their subagent, also if it is nested or runs beside another', () => {
    const subagent = (id: string, fields: object = {}) =>
      invocation('runSubagent', id, {
        toolSpecificData: { kind: 'subagent', prompt: `Ask ${id}`, result: `Told ${id}` },
        ...fields,
      });
    return chatWith({
      response: [
        subagent('one'),
        subagent('two'),
        invocation('grep', 'g', { subAgentInvocationId: 'two' }),
        subagent('inner', { subAgentInvocationId: 'one' }),
        { value: '```\n' },
        { kind: 'codeblockUri', isEdit: true, subAgentInvocationId: 'inner' },
        { kind: 'textEditGroup', uri: { path: '/a.js' }, edits: [[{ text: 'let a;' }]] },
        { value: '\n```\n\n' },
      ],
    }).readsAs(
      'tool-call(runSubagent): Ask one',
      'tool-call(runSubagent) [one]: Ask inner',
      'tool-call(edit) [inner]: /a.js\nlet a;',
      'tool-result(runSubagent) [one]: Told inner',
      'tool-result(runSubagent): Told one',
      'tool-call(runSubagent): Ask two',
      'tool-call(grep) [two]: Using grep',
      'tool-result(runSubagent): Told two',
    );
  });

  it('make edits that are shown once, and undone from a restored checkpoint on', () =>
    chatWith({
      response: [
        invocation('create', 'c'),
        { value: '\n```\n' },
        { kind: 'undoStop', id: 'stop' },
        { kind: 'codeblockUri', isEdit: true },
        { kind: 'textEditGroup', uri: { path: '/a.js' }, edits: [[{ text: 'let a;' }]] },
        { value: '\n```\nMade.' },
      ],
      result: { metadata: recorded(['c', 'create', { content: 'let a;' }, []]) },
      shouldBeRemovedOnSend: { afterUndoStop: 'stop' },
    }).readsAs(
      'tool-call(create): content: let a;',
      'tool-call(edit) [undone]: /a.js',
      'assistant [undone]: Made.',
    ));
});

describe('VS Code Chat: a request', () => {
  it('has its images, pastes and context beside the prompt', async () => {
    const variables = [
      { kind: 'image', mimeType: 'image/jpeg', value: { $base64: IMAGE } },
      { kind: 'image', value: { 0: 1, 1: 2, 2: 3 } },
      { kind: 'paste', code: 'let pasted;' },
      { kind: 'file', name: 'a.js', value: { path: '/a.js' } },
    ];
    const text = '<attachments>let a;</attachments>\n<userRequest>\nGo\n</userRequest>\n';
    const { readsAs, images } = chatWith({
      variableData: { variables },
      result: { metadata: { renderedUserMessage: [{ type: 1, text }, { type: 3 }] } },
    });
    assert.deepEqual(await images(), [IMAGE, IMAGE]);
    await readsAs(
      'user: [image]',
      'user: [image]',
      'user: let pasted;',
      'note: [Attached: /a.js]',
      'note: <attachments>let a;</attachments>',
      'assistant: Done.',
    );
  });

  it('has questions, answers, thoughts, summaries and a mark for the rest', () => {
    const summary = { toolCallRoundId: 'r', text: 'So far' };
    const questions = [{ id: 'q', title: 'Theme?', options: [{ label: 'Dark' }] }];
    return chatWith({
      response: [
        { kind: 'questionCarousel', questions, data: { q: { selectedValue: 'Dark' } } },
        { kind: 'hook', stopReason: 'Blocked' },
        { kind: 'extensions', extensions: ['a.b'] },
      ],
      result: {
        metadata: { toolCallRounds: [{ thinking: { text: 'Hm' } }], summary, summaries: [summary] },
      },
      modelState: { value: 2 },
    }).readsAs(
      'note: Theme?\n- Dark',
      'user: Dark',
      'note: Blocked',
      'note: [extensions]',
      'thinking: Hm',
      'note: So far',
      'note: [Cancelled]',
    );
  });

  it('is read once if it is written again, and also while it is queued', () => {
    const unanswered = (text: string) => ({ ...request(text), response: [] });
    const [removed, kept] = [unanswered('Removed'), unanswered('Kept')];
    const button = { ...unanswered('Continue: "Go on?"'), confirmation: 'Continue' };
    return chatWith(
      {},
      { kind: 2, k: ['requests'], v: [removed, kept] },
      { kind: 2, k: ['requests'], v: [kept, button], i: 1 },
      { kind: 2, k: ['pendingRequests'], v: [{ kind: 'queued', request: unanswered('Next') }] },
    ).readsAs(
      'assistant: Done.',
      'user [undone]: Removed',
      'user: Kept',
      'note: Continue: "Go on?"',
      'note: [Queued, and not yet sent:]',
      'user: Next',
    );
  });

  it('gives the chat the branch that was recorded', async () => {
    const { registry } = chatWith({}, { kind: 1, k: ['repoData'], v: { localBranch: 'fix/cart' } });
    assert.equal((await registry.list()).sessions[0].branch, 'fix/cart');
  });
});
