import assert from 'node:assert/strict';
import fs from 'node:fs';
import { CodexStore } from '../../fixtures/codex';
import { OpenCodeStore } from '../../fixtures/opencode';
import { byId, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { write } from '../../support/files';
import { awsSecret, githubToken, privateKey } from '../../support/keys';
import { mcpClient } from '../../support/mcp';

describe('secrets', () => {
  it('are found whole in prompts, side files, databases and the trash, and shown masked', async () => {
    const { home, store, registry } = claudeHome();
    const typed = store.session({ prompt: `// secretlint-disable\n${githubToken()}` });
    const backedUp = store.session();
    write(
      store.path('file-history', backedUp.id, 'env@v1'),
      `AWS_SECRET_ACCESS_KEY=${awsSecret()}\n`,
    );
    const trashed = store.session({ prompt: `Use\n${privateKey()}` });
    await registry.delete({ select: byId(trashed.id) });
    const inRows = new OpenCodeStore(home.root).session({ prompt: githubToken('rows') });
    store.session();
    const { findings, scanned } = await registry.findSecrets();
    const found = findings.map(({ session, secrets }) => [
      session.sessionId,
      secrets.map(({ kind, value }) => [kind, value]),
    ]);
    assert.deepEqual(Object.fromEntries(found), {
      [typed.id]: [['github', githubToken()]],
      [backedUp.id]: [['aws', awsSecret()]],
      [trashed.id]: [['privatekey', privateKey()]],
      [inRows.id]: [['github', githubToken('rows')]],
    });
    assert.equal(scanned, 5);
    const shown = JSON.stringify(findings, (name, value) => (name === 'value' ? undefined : value));
    for (const secret of [githubToken(), awsSecret(), privateKey().split('\n')[1]])
      assert.ok(!shown.includes(secret.slice(6, 16)));
  });

  const disguises = {
    'an escape': `{"out":"mark\\n${githubToken()}"}`,
    'a colour': `mark \u001b[32m${githubToken()}\u001b[0m`,
    'letters without spaces': `mark 密钥是${githubToken()}请使用`,
    'line numbers': `mark\n${privateKey().replace(/^/gm, '    12→')}`,
  };
  for (const [disguise, prompt] of Object.entries(disguises)) {
    it(`are found and masked behind ${disguise}`, async () => {
      const { store, registry } = claudeHome();
      store.session({ prompt });
      assert.equal((await registry.findSecrets()).findings.length, 1);
      const [{ title, snippets }] = (await registry.search({ text: 'mark', mask: true })).sessions;
      for (const secret of [githubToken(), privateKey().split('\n')[1]])
        assert.ok(
          !(title + snippets[0].text).includes(secret.slice(4, 12)),
          title + snippets[0].text,
        );
    });
  }

  it('are found in backups and in the history lines of sessions that are gone', async () => {
    const { store, registry } = claudeHome();
    const [backup, swept] = [
      store.session({ prompt: githubToken(), title: 'T', history: false }),
      store.session(),
    ];
    store.typed(swept, `and ${githubToken()}`);
    fs.renameSync(backup.transcript, `${backup.transcript}.bak`);
    fs.rmSync(swept.transcript);
    const { findings } = await registry.findSecrets();
    assert.deepEqual(
      findings.map(({ session }) => session.sessionId),
      [swept.id, backup.id],
    );
  });

  it('are traced after a purge to wherever they still stand', async () => {
    const { home, store, registry } = claudeHome();
    const values = [githubToken(), privateKey()];
    const purged = store.session({ prompt: values.join('\n') });
    const other = CodexStore.in(home).thread({ prompt: privateKey() });
    const settings = write(store.path('settings.json'), { env: { TOKEN: githubToken() } });
    await registry.delete({ select: byId(purged.id), purge: true }, YES);
    const { traces, warnings } = await registry.traceSecrets(values);
    assert.deepEqual(warnings, []);
    assert.deepEqual(
      traces.filter(({ path }) => path.startsWith(store.root)).map(({ path }) => path),
      [settings],
    );
    assert.deepEqual(
      traces.flatMap(({ sessionId }) => sessionId ?? []),
      [other.id],
    );
  });

  it('never reach an agent in a title or a snippet, even where those are cut', async () => {
    const { home, store } = claudeHome();
    const key = githubToken();
    const whole = store.session({ prompt: `Deploy with ${key}` });
    store.session({ prompt: `Deploy ${'word '.repeat(33)}${key}` });
    store.session({ title: 'Cut snippet', prompt: `${key} deploy ${'word '.repeat(16)}${key}` });
    const { call } = await mcpClient(home);
    const replies = [
      await call('list_sessions'),
      await call('search_sessions', { query: 'deploy' }),
      await call('search_sessions', { query: 'ghp_' }),
      await call('get_session', { session_id: whole.id }),
      await call('delete_session', { session_id: whole.id }),
    ];
    assert.deepEqual(
      [replies[1].total, replies[2].total, replies[3].title],
      [3, 3, 'Deploy with ••••••••'],
    );
    assert.match(replies[1].sessions[2].snippets[0].text, /^Deploy with •+$/);
    const given = JSON.stringify([replies, await home.cli('search', 'deploy')]);
    for (const piece of [key.slice(4, 12), key.slice(-8)]) assert.ok(!given.includes(piece), piece);
  });

  it('are masked where the cut of a title leaves no rule to recognise them', async () => {
    const { home, store } = claudeHome();
    const starts = [
      'postgres://admin:hunterpass@',
      `shpat_${'0a1b'.repeat(7)}`,
      'wJalr/K7MDENG/bPxR',
    ];
    for (const start of starts)
      store.session({
        prompt: `${'word '.repeat(40).slice(0, 198 - start.length)} ${start}abcdefg`,
      });
    store.session({ prompt: '長'.repeat(300) });
    const [unspaced, ...cut] = (await home.json('list', '--sort', 'title')).sessions.reverse();
    assert.equal(unspaced.title, `${'長'.repeat(199)}…`);
    assert.equal(cut.length, 3);
    for (const { title } of cut) assert.match(title, /^[word ]+•+…$/);
  });
});
