import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { SEEK_ABOVE } from '../../../src/agents/kit/conversation';
import { append, write } from '../../support/files';
import { liveAndTrashed, png } from '../../support/reading';
import { copilotHome } from './setup';

const OPENING = ['user: Hello', 'assistant: About Hello'];

function start() {
  const context = copilotHome();
  const made = context.store.bare();
  const log = (type: string, data: object, agentId?: string) =>
    append(made.events, [{ ...context.store.event(type, data), agentId }]);
  return { ...context, made, log };
}

describe('Copilot CLI: the whole conversation', () => {
  it('has its subagents, nested ones too, between the call and its result', async () => {
    const { home, made, log } = start();
    const call = (toolCallId: string) => ({ toolRequests: [{ toolCallId, name: 'task' }] });
    log('assistant.message', call('t1'));
    log('user.message', { content: 'Look', source: `agent-${made.id}` }, 'outer');
    log('assistant.message', { ...call('t2'), parentToolCallId: 't1' }, 'outer');
    log('subagent.failed', { toolCallId: 't2', error: 'Overloaded' }, 'inner');
    log('assistant.message', { content: 'Of an older release', parentToolCallId: 't1' });
    log('tool.execution_complete', { toolCallId: 't1', result: { content: 'Looked' } });
    assert.deepEqual((await liveAndTrashed(home, made.id)).lines, [
      ...OPENING,
      'tool-call(task): ',
      'user [outer]: Look',
      'tool-call(task) [outer]: ',
      'note [inner]: Overloaded',
      'assistant [t1]: Of an older release',
      'tool-result(task): Looked',
    ]);
  });

  it('has long pastes and long output in their places, and no tag in its title', async () => {
    const { home, store, sessionOf } = copilotHome();
    const file = store.path('session-state', 'the-source-of-a-fork', 'files', 'paste-17.txt');
    const prompt = `Fix <pasted_content file="${file}" size="45.8 KB" lines="1501" />`;
    const made = store.bare({ prompt });
    write(path.join(made.folder, 'files', 'paste-17.txt'), 'The paste');
    store.toolOutput(made, 'The output');
    store.say(made, 'Thanks');
    assert.equal((await sessionOf(made.id))?.title, 'Fix [paste-17.txt]');
    const { lines } = await liveAndTrashed(home, made.id);
    assert.deepEqual(lines.slice(0, 2), ['user: Fix [paste-17.txt]', 'user: The paste']);
    assert.deepEqual(lines.slice(4, 6), ['tool-result: The output', 'user: Thanks']);
  });

  it('has commands as typed, and what nobody typed as notes', async () => {
    const { home, made, log } = start();
    const shell = { toolCallId: 's1', toolName: 'local_shell', arguments: { command: 'ls' } };
    log('tool.user_requested', shell);
    log('tool.execution_complete', {
      toolCallId: 's1',
      isUserRequested: true,
      result: { content: 'a.js' },
    });
    log('user.message', {
      content: 'Review: cart',
      transformedContent: 'The user has requested a code review via the /review command.',
      attachments: [{ type: 'selection', filePath: '/shop/a.js', text: 'total' }],
    });
    log('skill.invoked', { name: 'pdf', content: 'How to' });
    log('user.message', { content: '<skill-context name="pdf">\nHow to', source: 'skill-pdf' });
    log('user.message', { content: 'Go on', isAutopilotContinuation: true });
    log('system.notification', {
      content: '<system_notification>\nIt ended\n</system_notification>',
    });
    log('abort', { reason: 'user_initiated' });
    log('session.info', { infoType: 'rewind', message: 'Rewound the conversation.' });
    assert.deepEqual((await liveAndTrashed(home, made.id)).lines, [
      ...OPENING,
      'user: !ls',
      'tool-result(shell): a.js',
      'user: /review cart',
      'note: [selection] /shop/a.js\ntotal',
      'note: How to',
      'note: Go on',
      'note: It ended',
      'note: Interrupted.',
      'note: Rewound the conversation.',
    ]);
  });

  it('has its images, however long ago their bytes were logged', async () => {
    const { home, made, log } = start();
    const image = (n: number) => ({ assetId: `sha256:${n}`, mimeType: 'image/png' });
    for (let n = 0; n < 20; n++) log('session.binary_asset', { ...image(n), data: btoa(`${n}`) });
    log('user.message', { content: 'See', attachments: [{ type: 'file', ...image(19) }] });
    const binaryResultsForLlm = [image(1), { mimeType: 'image/png', omittedReason: 'too_large' }];
    log('tool.execution_complete', { result: { content: 'Viewed', binaryResultsForLlm } });
    assert.deepEqual(await liveAndTrashed(home, made.id), {
      lines: [...OPENING, 'user: See\n[image]', 'tool-result: Viewed\n[image]\n[image]'],
      images: [png('19'), png('1')],
    });
  });

  it('is listed with the branch that it last recorded', async () => {
    const { made, log, sessionOf } = start();
    fs.appendFileSync(path.join(made.folder, 'workspace.yaml'), 'branch: main\n');
    assert.equal((await sessionOf(made.id))?.branch, 'main');
    log('session.resume', { context: { branch: 'fix' } });
    assert.equal((await sessionOf(made.id))?.branch, 'fix');
  });

  it('has its own output, and no other, at the end of a large log', async () => {
    const { store, registry, made, log } = start();
    const content = 'x'.repeat(SEEK_ABOVE / 512);
    for (let n = 0; n <= 512; n++) log('assistant.message', { content });
    store.toolOutput(made, 'All of it');
    const foreign = store.toolOutput(store.bare(), 'Of another session');
    log('tool.execution_complete', { result: { content: foreign } });
    const { messages } = await registry.read({ ref: { id: made.id }, place: 'end' });
    assert.deepEqual(
      messages.slice(-2).map(({ text }) => text),
      ['All of it', foreign],
    );
  });
});
