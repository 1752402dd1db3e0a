import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { called, chain, result, said, subagentOf } from '../../fixtures/claude-turns';
import { byId, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { append, symlink, write } from '../../support/files';
import { linesOf } from '../../support/reading';

/** What is read after the fixture's own first turn. `records` gets the id of that turn's reply. */
async function reading(records: (reply: string) => object[]) {
  const { home, store } = claudeHome();
  const { id, transcript, lastMessage } = store.session();
  append(transcript, records(lastMessage));
  return (await linesOf(home, id)).slice(2);
}

describe('Claude Code: who said what', () => {
  it('reads commands as typed, and their output as notes', async () => {
    const lines = await reading(() => [
      said('user', '<local-command-caveat>Do not answer</local-command-caveat>', { isMeta: true }),
      said(
        'user',
        '<command-message>model</command-message>\n<command-name>/model</command-name>\n<command-args>opus</command-args>',
      ),
      said('user', '<local-command-stdout>Set to \u001b[1mopus\u001b[22m</local-command-stdout>'),
      said('user', '<bash-input>ls -l</bash-input>'),
      said('user', '<bash-stdout>cart.ts</bash-stdout><bash-stderr></bash-stderr>'),
      { type: 'system', subtype: 'local_command', content: '<command-name>/cost</command-name>' },
    ]);
    assert.deepEqual(lines, [
      'note: Do not answer',
      'user: /model opus',
      'note: Set to opus',
      'user: !ls -l',
      'note: cart.ts',
      'user: /cost',
    ]);
  });

  it('has context, summaries, recaps, errors and interruptions as notes', async () => {
    const lines = await reading(() => [
      said(
        'user',
        '<ide_opened_file>cart.ts</ide_opened_file>\nRound it\n<system-reminder>Be brief</system-reminder>',
      ),
      said('user', [{ type: 'text', text: '[Request interrupted by user for tool use]' }]),
      said('user', 'So far: rounding', { isCompactSummary: true }),
      { type: 'system', subtype: 'away_summary', content: 'You were rounding' },
      said('assistant', 'API Error: 529', { isApiErrorMessage: true }),
      said('user', '<teammate-message teammate_id="ann" color="red">Done</teammate-message>'),
    ]);
    assert.deepEqual(lines, [
      'note: cart.ts',
      'user: Round it',
      'note: Be brief',
      'note: [Request interrupted by user for tool use]',
      'note: So far: rounding',
      'note: You were rounding',
      'note: API Error: 529',
      'note: From ann: Done',
    ]);
  });

  it('keeps a prompt that speaks of a tag as it was typed', async () => {
    const typed = '  Why is <system-reminder>x</system-reminder> shown?\n\n\tsrc/__init__.py ';
    assert.deepEqual(await reading(() => [said('user', typed)]), [`user: ${typed}`]);
  });

  it('has each prompt that was typed during a turn once, sent or not', async () => {
    const queue = (operation: string, content?: string) => ({
      type: 'queue-operation',
      operation,
      content,
    });
    const lines = await reading(() => [
      queue('enqueue', 'Recorded twice'),
      queue('dequeue'),
      said('user', 'Recorded twice'),
      queue('enqueue', 'Recorded once'),
      { type: 'attachment', attachment: { type: 'file', content: 'Recorded once' } },
      queue('enqueue', 'Taken back'),
      queue('popAll', 'Taken back'),
      queue('remove'),
      said('assistant', 'Both done'),
      queue('enqueue', 'Never sent'),
    ]);
    assert.deepEqual(lines, [
      'user: Recorded twice',
      'note: \nRecorded once',
      'user [undone]: Taken back',
      'user: Recorded once',
      'assistant: Both done',
      'user: Never sent',
    ]);
  });

  it('has a headless fork’s prompt once, though it was queued before the copied turns', async () => {
    const lines = await reading(() => [
      { type: 'queue-operation', operation: 'enqueue', content: 'New' },
      { type: 'queue-operation', operation: 'dequeue' },
      ...[said('user', 'Copied'), said('assistant', 'Yes'), said('user', 'New')],
    ]);
    assert.deepEqual(lines, ['user: Copied', 'assistant: Yes', 'user: New']);
  });

  it('gives the person nothing that a machine sent, and a paste without its marks', async () => {
    const lines = await reading((reply) => [
      ...chain(reply, [
        said('user', [
          { type: 'tool_result', content: 'Read' },
          { type: 'text', text: 'Tool loaded.' },
        ]),
      ]),
      ...chain(reply, [
        said('user', '<pasted_content id="e085">\nlog\n</pasted_content id="e085">\nWhy?'),
      ]),
      said('user', '<task-notification><task-id>b1</task-id></task-notification>\nRead the file'),
      said('user', '<agent-message from="a3">Found</agent-message>'),
    ]);
    assert.deepEqual(lines, [
      'tool-result: Read',
      'note: Tool loaded.',
      'user: log\nWhy?',
      'note: task-id: b1',
      'note: Read the file',
      'note: From a3: Found',
    ]);
  });

  it('reads a prompt with any number of reminders', async () => {
    const stored = `Hi${'\n<system-reminder>x</system-reminder>'.repeat(20_000)}`;
    assert.equal((await reading(() => [said('user', stored)])).length, 20_001);
  });

  it('has the records that compaction writes again once, and a repeated prompt twice', async () => {
    const once = [said('user', 'Again'), said('assistant', 'Yes')];
    const changed = said('assistant', 'Yep', { uuid: once[1].uuid });
    assert.deepEqual(await reading(() => [...once, ...once, changed, said('user', 'Again')]), [
      'user: Again',
      'assistant: Yes',
      'assistant: Yep',
      'user: Again',
    ]);
  });

  it('marks rewound turns, but no parallel call and nothing before a compaction', async () => {
    const lines = await reading((reply) => {
      const kept = chain(reply, [said('user', 'Cents'), called('a', 'Read', {}), result('a', 'A')]);
      const boundary = { type: 'system', uuid: 'b', content: 'Compacted', parentUuid: null };
      return [
        ...chain(reply, [said('user', 'Floats'), said('assistant', 'Floated')]),
        ...kept,
        ...chain(kept[1].uuid, [result('z', 'Beside A')]),
        { ...boundary, logicalParentUuid: kept[2].uuid },
        ...chain('b', [said('user', 'Go on')]),
        ...chain('a record that was lost', [said('user', 'And on')]),
      ];
    });
    assert.deepEqual(lines, [
      'user [undone]: Floats',
      'assistant [undone]: Floated',
      'user: Cents',
      'tool-call(Read): ',
      'tool-result(Read): A',
      'tool-result: Beside A',
      'note: Compacted',
      'user: Go on',
      'user: And on',
    ]);
  });

  it('has subagents and long output where they were called, live and in the trash', async () => {
    const { home, store, registry } = claudeHome();
    const session = store.session();
    const output = write(path.join(session.side, 'tool-results', 'b1.txt'), 'All\nof it');
    write(path.join(session.side, 'tool-results', 'b2.txt'), 'Named nowhere');
    subagentOf(session, 'a1', 't1', [said('user', 'Outer'), called('t2', 'Agent', {})]);
    subagentOf(session, 'a2', 't2', [said('user', 'Inner')]);
    append(session.transcript, [
      called('t1', 'Agent', {}),
      result('t1', 'Reported'),
      called('t3', 'Bash', {}),
      result('t3', `Saved to ${output}`),
    ]);
    const expected = [
      'tool-call(Agent): ',
      'user [agent-a1]: Outer',
      'tool-call(Agent) [agent-a1]: ',
      'user [agent-a2]: Inner',
      'tool-result(Agent): Reported',
      'tool-call(Bash): ',
      `tool-result(Bash): Saved to ${output}`,
      'tool-result(Bash): All\nof it',
      'tool-result: Named nowhere',
    ];
    assert.deepEqual((await linesOf(home, session.id)).slice(2), expected);
    await registry.delete({ select: byId(session.id) });
    assert.deepEqual((await linesOf(home, session.id)).slice(2), expected);
  });

  it('gives a fork the output that it points at, also once its source is purged', async () => {
    const { home, store, registry } = claudeHome();
    const source = store.session();
    store.output(source, path.join(source.side, 'tool-results', 'b1.txt'), 'Inherited');
    const { id } = store.forkKeepingPaths(source);
    const last = async () => (await linesOf(home, id)).at(-1);
    assert.equal(await last(), 'tool-result: Inherited');
    await registry.delete({ select: byId(source.id), purge: true }, YES);
    assert.ok(!fs.existsSync(source.transcript));
    assert.equal(await last(), 'tool-result: Inherited');
    await registry.delete({ select: byId(id) });
    assert.equal(await last(), 'tool-result: Inherited');
  });

  it('gives a fork the output of a source that went to the trash with it, and marks what is gone', async () => {
    const { home, store, registry } = claudeHome();
    const source = store.session();
    store.output(source, store.temp(source, 'tasks', 'b1.output'), 'Inherited');
    fs.rmSync(store.output(source, store.temp(source, 'tasks', 'b2.output'), 'Swept'));
    const { id } = store.forkKeepingPaths(source);
    const before = await linesOf(home, id);
    assert.deepEqual(
      [before[3], before[5]],
      [
        'tool-result: Inherited',
        `note: [Left out: b2.output, which belongs to the session ${source.id}.]`,
      ],
    );
    await registry.delete({ select: {} }, YES);
    assert.deepEqual(await linesOf(home, id), before);
  });

  it('reads no other session’s output that a tool only listed, and none behind a link', async () => {
    const { home, store } = claudeHome();
    const [other, linked, session] = [store.session(), store.session(), store.session()];
    const listed = write(path.join(other.side, 'tool-results', 'b1.txt'), 'PRIVATE');
    append(session.transcript, [result('t1', listed)]);
    fs.mkdirSync(linked.side);
    fs.mkdirSync(home.path('elsewhere'));
    symlink(home.path('elsewhere'), path.join(linked.side, 'tool-results'), 'junction');
    store.output(session, path.join(linked.side, 'tool-results', 'b2.txt'), 'PRIVATE');
    assert.doesNotMatch((await linesOf(home, session.id)).join(), /PRIVATE/);
  });
});

describe('Claude Code: what names a session', () => {
  const listed = async (prompt: string, records: (reply: string) => object[], fields = {}) => {
    const { store, registry } = claudeHome();
    const { transcript, lastMessage } = store.session({ prompt, fields });
    append(transcript, records(lastMessage));
    return (await registry.list()).sessions[0];
  };
  const summary = (leafUuid: string) => ({ type: 'summary', summary: 'Summed up', leafUuid });
  const last = (lastPrompt: string) => [{ type: 'last-prompt', lastPrompt }];

  it('is its own summary, and no other session’s', async () => {
    assert.equal((await listed('Round it', (reply) => [summary(reply)])).title, 'Summed up');
    assert.equal((await listed('Round it', () => [summary('elsewhere')])).title, 'Round it');
  });

  it('is its last prompt, unless that is too short to name anything', async () => {
    const first = 'Round the total to cents';
    assert.equal((await listed(first, () => last('no'))).title, first);
    for (const prompt of ['Now write the release notes', '把购物车的总价改成整数'])
      assert.equal((await listed(first, () => last(prompt))).title, prompt);
  });

  it('has no teammate’s tags, labels a teammate, and shows the branch', async () => {
    const { title, labels, branch } = await listed(
      '<teammate-message teammate_id="team-lead">Check the tax</teammate-message>',
      () => [],
      { teamName: 'shop', agentName: 'ann', gitBranch: 'coupons' },
    );
    assert.deepEqual([title, labels, branch], ['Check the tax', ['teammate'], 'coupons']);
  });
});
