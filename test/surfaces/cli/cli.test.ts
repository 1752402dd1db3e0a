import assert from 'node:assert/strict';
import { claudeHome } from '../../support/claude';
import { CLI } from '../../support/home';
import { runningClaude } from '../../support/running';
import { onTerminal } from './terminal';

describe('the command line', () => {
  it('lists, shows, deletes, restores and purges by an id’s start', async () => {
    const { home, store } = claudeHome();
    const { id } = store.fullSession('CANARY', { title: 'Checkout' });
    const short = id.slice(0, 8);
    assert.match(
      (await home.cli('list')).stdout,
      new RegExp(
        `^ID +AGENT +USED +SIZE +PROJECT +TITLE\n${id} +claude-code .* ~.projects.shop +Checkout\n`,
      ),
    );
    assert.match(
      (await home.cli('show', short)).stdout,
      /Subagents .*agent-a1[^]*moves to the trash .*file-history/,
    );
    assert.match((await home.cli('delete', short)).stdout, /^Moved to the trash: "Checkout"/);
    assert.equal((await home.json('list', '--trash')).sessions[0].state, 'tombstoned');
    assert.equal((await home.json('restore', short)).outcomes[0].outcome, 'restored');
    assert.equal(
      (await home.json('delete', short, '--purge', '--yes')).outcomes[0].outcome,
      'purged',
    );
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('exits with 0, 1, 2 or 3, and prints JSON for each', async () => {
    const { home, store } = claudeHome();
    const [a, b] = [store.session(), store.session()];
    const runs: [string[], number][] = [
      [['delete', '--all'], 1],
      [['delete', 'missing-id'], 1],
      [['delete'], 2],
      [['delete', a.id, '--all'], 2],
      [['delete', '--older-than', 'soon'], 2],
      [['delete', '--all', '--agent', 'nobody', '--yes'], 2],
      [['delete', a.id, 'missing-id'], 3],
      [['delete', b.id], 0],
      [['purge', '--all'], 1],
      [['purge', '--all', '--yes'], 0],
      [['purge', '--all'], 0],
    ];
    for (const [args, expected] of runs) {
      const { status, outcomes } = await home.json(...args);
      assert.deepEqual([args, status, Array.isArray(outcomes)], [args, expected, true]);
    }
    assert.deepEqual((await home.json('list', '--bogus')).sessions, []);
  });

  it('refuses a start that fits two ids, even when one of them is in the trash', async () => {
    const { home, store } = claudeHome();
    const [a] = [1, 2].map((n) => store.session({ id: `aaaaaaaa-0000-4000-8000-00000000000${n}` }));
    await home.cli('delete', a.id);
    assert.equal((await home.json('delete', 'aaaaaaaa')).outcomes[0].code, 'session/ambiguous');
  });

  it('changes nothing on a dry run, and resolves a relative project', async () => {
    const { home, store } = claudeHome();
    const here = store.session({ cwd: home.root });
    store.session();
    const before = home.snapshot();
    const { stdout } = await home.run(process.execPath, [
      CLI,
      'delete',
      '--all',
      '--project',
      '.',
      '--dry-run',
      '--yes',
      '--json',
    ]);
    assert.deepEqual(JSON.parse(stdout).previewedSessionIds, [here.id]);
    assert.deepEqual(home.snapshot(), before);
  });

  it('names the sessions in use in a batch, and does the rest', async () => {
    const { home, store } = claudeHome();
    const [open] = [store.session({ title: 'Open one' }), store.session()];
    await runningClaude(home, store, { sessionId: open.id });
    const { status, stdout, stderr } = await home.cli('delete', '--all', '--yes');
    assert.equal(status, 3);
    assert.match(stdout + stderr, /Moved to the trash[^]*Failed: "Open one"[^]*--force/);
  });

  it('asks on a terminal, where only a yes is a yes', async () => {
    const { home, store, trashed } = claudeHome();
    const { id } = store.session();
    await home.cli('delete', id);
    for (const typed of ['\n', 'n\n', '\u0003'])
      assert.equal((await onTerminal(home, ['purge', id], { typed })).status, 1);
    assert.deepEqual(await trashed(), [id]);
    const { status, shown } = await onTerminal(home, ['purge', id], { typed: 'y\n' });
    assert.match(shown, new RegExp(`${id}[^]*cannot be undone`));
    assert.deepEqual([status, await trashed()], [0, []]);
  });

  it('fits its table to the terminal, counting wide characters as two', async () => {
    const { home, store } = claudeHome();
    store.session({ title: '店'.repeat(90) });
    const row = (await onTerminal(home, ['list'])).shown.split('\n')[1];
    assert.ok(row.endsWith('店…') && row.replaceAll('店', '..').length <= 80, row);
  });

  it('has help for every command, and a doctor that names stores and unknown versions', async () => {
    const { home, store } = claudeHome();
    assert.match(
      (await home.cli('--help')).stdout,
      /list[^]*show[^]*delete[^]*restore[^]*purge[^]*doctor/,
    );
    assert.match((await home.cli('delete', '--help')).stdout, /--force/);
    store.session({ fields: { version: '9.0.0' } });
    assert.match(
      (await home.cli('doctor')).stdout,
      /Claude Code: 1 session\n.*\.claude\n.*Version 9\.0\.0/,
    );
  });
});
