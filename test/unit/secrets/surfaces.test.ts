import assert from 'node:assert/strict';
import type { Finding } from '../../../src/model/result';
import { VsCodeStore } from '../../fixtures/vscode-chat';
import { byId, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { read, write } from '../../support/files';
import { madeUp, MARKED_KEYS, NAMED_KEYS } from '../../support/key-corpus';
import { githubToken } from '../../support/keys';
import { ACCEPT, mcpClient } from '../../support/mcp';

const KEY = githubToken();
const OWN = 'plum-Falcon-1987';

describe('secrets on the command line', () => {
  it('are listed masked, with what a scan cannot find, and a false alarm is dismissed by its id', async () => {
    const { home, store } = claudeHome();
    const { id } = store.session({ prompt: `Use ${KEY}` });
    store.session();
    const { stdout } = await home.cli('secrets');
    assert.match(
      stdout,
      new RegExp(`^${id} · claude-code · .* · Use •{8}\n  \\w{8}  github: ghp_..•{8}...\n`),
    );
    assert.match(
      stdout,
      /Found secrets in 1 of 2 sessions.*It cannot find.*redact --all.*Rotate each key/s,
    );
    const { findings, scanned } = await home.json('secrets');
    assert.deepEqual(
      [Object.keys(findings[0].secrets[0]), findings[0].session.sessionId, scanned],
      [['kind', 'masked', 'id'], id, 2],
    );
    assert.equal((await home.cli('secrets', '--dismiss', 'nonsense')).status, 2);
    const dismissed = await home.cli('secrets', '--dismiss', findings[0].secrets[0].id);
    assert.match(
      dismissed.stdout,
      /No secrets were recognised in 2 sessions.\nLeft out: 1 dismissed value/,
    );
    assert.equal((await home.json('secrets', '--reset-dismissed')).findings.length, 1);
  });

  it('are the same in a store that is large enough for a second thread', async () => {
    const { home, store, registry } = claudeHome();
    const reply = 'a line of plain words\n'.repeat(50_000);
    for (let index = 0; index < 120; index++)
      store.session({
        title: 'T',
        reply: reply + (index % 3 === 0 ? githubToken(String(index)) : ''),
      });
    const masksOf = (findings: Finding[]) =>
      findings.map(({ session, secrets }) => [session.sessionId, secrets[0].masked]);
    const alone = masksOf((await registry.findSecrets()).findings);
    assert.deepEqual([masksOf((await home.json('secrets')).findings), alone.length], [alone, 40]);
  });

  it('are redacted only after a yes, and an agent that cannot be is told what to do instead', async () => {
    const { home, store } = claudeHome();
    const { transcript } = store.session({ prompt: `Use ${KEY}` });
    new VsCodeStore(home.root).workspace().chat(`Use ${KEY}`);
    assert.equal((await home.cli('redact')).status, 2);
    const runs = [
      await home.cli('redact', '--all'),
      await home.cli('redact', '--all', '--dry-run'),
    ];
    assert.match(runs[0].stdout, /Nothing was changed/);
    assert.match(runs[1].stdout, /This would change:\n"Use •{8}".*\n {2}github: .* in 2 places/);
    assert.ok(read(transcript).includes(KEY));
    runs.push(await home.cli('redact', '--all', '--yes'));
    assert.match(
      runs[2].stdout,
      /^Redacted: .*Rotate each key.*Still there: .*Skipped: .*A purge erases it.*session\/unsupported/s,
    );
    assert.deepEqual(
      [
        runs[2].status,
        read(transcript).includes(KEY),
        JSON.stringify(runs).includes(KEY.slice(6, 20)),
      ],
      [3, false, false],
    );
  });

  const saved = {
    plainly: Buffer.from(`${OWN}\n`),
    'by Notepad': Buffer.from(`\ufeff\r\n  ${OWN} \r\n\r\n`),
    'by PowerShell': Buffer.from(`\ufeff${OWN}\r\n`, 'utf16le'),
  };
  for (const [how, bytes] of Object.entries(saved)) {
    it(`come from a file that was saved ${how}, and take the place of the recognised ones`, async () => {
      const { home, store } = claudeHome();
      const { transcript } = store.session({ prompt: `Log in with ${OWN} and ${KEY}` });
      const file = write(home.path('values.txt'), bytes);
      const outputs = [
        await home.json('secrets', '--values', file),
        await home.json('redact', '--all', '--values', file, '--yes'),
      ];
      assert.deepEqual(
        [outputs[0].findings[0].secrets.length, outputs[1].outcomes[0].places],
        [2, 2],
      );
      assert.ok(read(transcript).includes(`with REDACTED________ and ${KEY}`));
      assert.ok(!JSON.stringify(outputs).includes('Falcon'));
    });
  }

  it('are not repeated when one is given in place of the file', async () => {
    const { stderr, status } = await claudeHome().home.cli('redact', '--all', '--values', OWN);
    assert.deepEqual(
      [status, /takes a file.*no such file/.test(stderr), stderr.includes(OWN)],
      [2, true, false],
    );
  });
});

describe('secrets and the agent tools', () => {
  it('finds them masked, and redacts only once the person has said yes', async () => {
    const { home, store } = claudeHome();
    const { id, transcript } = store.session({ prompt: `Use ${KEY}` });
    const unable = await mcpClient(home);
    const replies = [
      await unable.call('find_secrets'),
      await unable.call('redact_secrets', { session_ids: [id] }),
    ];
    assert.deepEqual(
      [replies[0].findings[0].secrets[0].kind, replies[1].confirmation],
      ['github', 'unavailable'],
    );
    assert.match(replies[0].text, /It cannot find/);
    assert.ok(read(transcript).includes(KEY));
    const { call, forms } = await mcpClient(home, { onForm: () => ACCEPT });
    replies.push(await call('redact_secrets', { session_ids: [id] }));
    assert.match(forms[0].message, /Overwrite secrets in 2 places/);
    assert.match(replies[2].summary, /1 session redacted; each key must still be rotated/);
    assert.deepEqual(
      [home.traces(KEY), JSON.stringify([replies, forms]).includes(KEY.slice(6, 20))],
      [[], false],
    );
  });

  it('hands a model no key of any provider in a title, a snippet or a message', async () => {
    const { home, store } = claudeHome();
    const keys = Object.entries({ ...MARKED_KEYS, ...NAMED_KEYS }).map(([name, shape]) => [
      name,
      madeUp(shape),
      shape,
    ]);
    const ids = keys.map(([name, key]) => store.session({ prompt: `mark ${name}=${key}` }).id);
    const { call } = await mcpClient(home);
    const replies = [
      (await home.cli('search', 'mark')).stdout,
      (await call('list_sessions', { limit: 200 })).text,
    ];
    for (const session_id of ids) replies.push((await call('read_session', { session_id })).text);
    const shown = keys.filter(([, key, shape]) => {
      const end = key.length - (shape.length - shape.lastIndexOf('}') - 1);
      return replies.join().includes(key.slice(end - 8, end));
    });
    assert.deepEqual(shown, []);
  });

  it('hands a model no password that only another message names as one', async () => {
    const { home, store } = claudeHome();
    const { id } = store.session({
      title: 'T',
      prompt: 'DB_PASSWORD=Zq8kLm29!xPa',
      reply: 'I connected using Zq8kLm29!xPa',
    });
    const { call } = await mcpClient(home);
    for (const { text } of [
      await call('search_sessions', { query: 'connected' }),
      await call('read_session', { session_id: id }),
    ])
      assert.match(text, /connected using •{12}"/);
  });

  it('leaves ordinary titles as they are', async () => {
    const { home, store } = claudeHome();
    const titles = [
      'Fix the UserService2Factory',
      'Reset the password flow',
      'Revert 3f2a9c1d5e7b8a6f4c3d2e1f0a9b8c7d6e5f4a3b',
      'Read src/core/v2/TokenStore.ts',
    ];
    for (const title of titles) store.session({ title });
    assert.deepEqual(
      (await home.json('list')).sessions.map(({ title }: { title: string }) => title).reverse(),
      titles,
    );
  });

  it('keeps them out of the log', async () => {
    const log: string[] = [];
    const { store, registry } = claudeHome({ log: (_level, message) => log.push(message) });
    const { id } = store.session({ prompt: KEY });
    await registry.redact({ select: byId(id) }, YES);
    assert.deepEqual(log, [`claude-code "${id}": redacted`]);
  });
});
