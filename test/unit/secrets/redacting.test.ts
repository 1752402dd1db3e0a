import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { CodexStore } from '../../fixtures/codex';
import { CopilotStore } from '../../fixtures/copilot-cli';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { append, filesBelow, read, readJson, write } from '../../support/files';
import { newHome } from '../../support/home';
import { madeUp } from '../../support/key-corpus';
import { githubToken, privateKey } from '../../support/keys';
import { idleProcess, runningClaude } from '../../support/running';
import { protectAll, textsOf } from '../../support/safety-net';
import { dump, withDatabase } from '../../support/sqlite';

const KEY = githubToken();
const placeholder = (text: string) => 'REDACTED'.padEnd(Buffer.byteLength(text), '_');
const recordsOf = (file: string) =>
  read(file)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('a redaction', () => {
  it('asks as a purge does, with the places and a warning of file backups, and takes no for an answer', async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.session({ prompt: `Use ${KEY}` });
    write(store.path('file-history', id, 'env@v1'), `A=${KEY}\nB=${KEY}\n`);
    const before = home.snapshot();
    const { planned } = await registry.redact({ select: byId(id), dryRun: true });
    const person = answering('declined', 'accepted');
    assert.equal((await registry.redact({ select: byId(id) }, person)).confirmation, 'declined');
    assert.equal((await registry.redact({ select: byId(id) })).confirmation, 'unavailable');
    assert.deepEqual(home.snapshot(), before);
    const [{ message, consequence, lines, irreversible }] = person.questions;
    assert.deepEqual(
      [message, irreversible],
      ['Overwrite secrets in 4 places of 1 session?', true],
    );
    assert.match(
      consequence,
      /cannot be undone.*1 file backup: a rewind would write the placeholder/,
    );
    assert.match(
      lines[0],
      /^"Use •{8}" · Claude Code · .* github: ghp_..•{8}... in 4 places, with 1 file backup$/,
    );
    const [outcome] = (await registry.redact({ select: byId(id) }, person)).outcomes;
    assert.deepEqual([planned![0].places, outcome.places, outcome.remaining], [4, 4, []]);
    assert.match(outcome.reason!, /Rotate each key/);
  });

  const VALUE = 'Pä/ss"w\\rd&<9 +x😀';
  const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
  const asUnicode = (text: string, which: RegExp) =>
    text.replace(which, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const SPELLINGS = {
    'as JSON has it': escaped(VALUE),
    'as JSON in JSON has it': escaped(escaped(escaped(VALUE))),
    'with escaped slashes': escaped(VALUE).replace('/', '\\/'),
    'as Go and Python escape it': asUnicode(escaped(VALUE), /[^ -~]|[&<]/g),
    'with every letter escaped': asUnicode(VALUE, /[^]/g),
    'as in an address': encodeURIComponent(VALUE),
    'as in HTML': escaped(VALUE.replace('&', '&amp;').replace('<', '&lt;').replace('"', '&quot;')),
  };
  for (const [how, spelling] of Object.entries(SPELLINGS)) {
    it(`overwrites a value ${how}, and nothing else`, async () => {
      const { store, registry } = claudeHome();
      const { id, transcript } = store.session();
      const line = (text: string) =>
        `{"type":"user", "n":1.50,"message":{"content":"a\\n${text}\\"b"}}\r\n`;
      const before = read(transcript);
      fs.appendFileSync(transcript, line(spelling));
      assert.deepEqual(
        verdicts(await registry.redact({ select: byId(id), values: [VALUE] }, YES)),
        ['redacted'],
      );
      assert.equal(read(transcript), before + line(placeholder(spelling)));
    });
  }

  it('overwrites a private key line by line, and leaves a certificate beside it', async () => {
    const { home, store, registry } = claudeHome();
    const certificate = `-----BEGIN CERTIFICATE-----\n${madeUp('{b64}\n{b64}')}\n-----END CERTIFICATE-----\n`;
    const { id } = store.session({ prompt: privateKey().replace(/^/gm, '  12→') });
    const backup = write(
      store.path('file-history', id, 'pem@v1'),
      `${certificate}${privateKey()}\n`,
    );
    await registry.redact({ select: byId(id) }, YES);
    for (const line of privateKey().split('\n').slice(1, -1))
      assert.deepEqual(home.traces(line.slice(0, 30)), []);
    assert.ok(read(backup).startsWith(`${certificate}-----BEGIN PRIVATE KEY-----\nREDACTED_`));
    assert.deepEqual((await registry.findSecrets()).findings, []);
  });

  it('reaches a file in UTF-16, a read-only one, a torn line, and a key that a title has cut', async () => {
    const { home, store, registry } = claudeHome();
    const { id, transcript } = store.session({ title: `Use ${KEY.slice(0, 24)}…` });
    const wide = write(
      store.path('file-history', id, 'env@v1'),
      Buffer.from(`\ufeffT=${KEY}\r\n`, 'utf16le'),
    );
    fs.chmodSync(wide, 0o444);
    fs.appendFileSync(transcript, `{"type":"user","message":{"content":"${KEY.slice(0, 30)}`);
    await registry.rename({ ref: { id }, title: '' });
    await registry.redact({ select: byId(id) }, YES);
    assert.equal(fs.readFileSync(wide, 'utf16le'), `\ufeffT=${placeholder(KEY)}\r\n`);
    assert.deepEqual([home.traces(KEY.slice(4, 16)), fs.statSync(wide).mode & 0o777], [[], 0o444]);
  });

  it('counts a password once where output has cut it, and two that only begin alike as two', async () => {
    const { home, store, registry } = claudeHome();
    const password = madeUp('{a9}/&<{a5}7');
    const linesOf = (...values: string[]) => values.map((each) => `DB_PASSWORD=${each}`).join('\n');
    const cut = [6, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17].map((length) =>
      password.slice(0, length),
    );
    const { id } = store.session({
      prompt: linesOf(password, ...cut, 'sunshine', 'sunshine2024'),
    });
    const [finding] = (await registry.findSecrets()).findings;
    const [outcome] = (await registry.redact({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual([finding.secrets.length, outcome.secrets!.length], [3, 3]);
    assert.deepEqual([home.traces(cut[0]), home.traces('sunshine')], [[], []]);
  });

  it('overwrites most of a short random password, where no name stands beside it', async () => {
    const { home, store, registry } = claudeHome();
    const password = madeUp('{a9}/&<{a5}7');
    const prompt = (whole: string, piece: string) => `DB_PASSWORD=${whole}\nIt printed ${piece}`;
    const piece = password.slice(0, 13);
    const { id } = store.session({ prompt: prompt(password, piece) });
    await registry.redact({ select: byId(id) }, YES);
    assert.equal((await textsOf(home, id))[0], prompt(placeholder(password), placeholder(piece)));
  });

  it('overwrites the start or the end of a random password wherever output has cut it', async () => {
    const { home, store, registry } = claudeHome();
    const password = madeUp('{a9}/&<{a5}7');
    const pieces = Array.from({ length: password.length - 8 }, (_, more) => [
      password.slice(0, 8 + more),
      password.slice(-8 - more),
    ]).flat();
    const prompt = (texts: string[]) => `DB_PASSWORD=${texts.join('\n… ')}`;
    const { id } = store.session({ prompt: prompt([password, ...pieces]) });
    await registry.redact({ select: byId(id) }, YES);
    assert.equal((await textsOf(home, id))[0], prompt([password, ...pieces].map(placeholder)));
  });

  it('leaves a word or a short hash that a password begins with', async () => {
    const { home, store, registry } = claudeHome();
    const passwords = [madeUp('Treasure{a20}'), madeUp('{h24}')];
    const prompt = ([one, other]: string[]) =>
      `DB_PASSWORD=${one} PGPASSWORD=${other} Treasure is in commit ${passwords[1].slice(0, 9)}`;
    const { id } = store.session({ prompt: prompt(passwords) });
    await registry.redact({ select: byId(id) }, YES);
    assert.equal((await textsOf(home, id))[0], prompt(passwords.map(placeholder)));
  });

  it('overwrites a weak password only where it stands as one', async () => {
    const { home, store, registry } = claudeHome();
    const prompt = (one: string, other: string) =>
      `DB_PASSWORD=${one} redis://app:${other}@cache. A sunshine day for the wolf.`;
    const { id } = store.session({ prompt: prompt('sunshine', 'wolf') });
    await registry.redact({ select: byId(id) }, YES);
    assert.equal((await textsOf(home, id))[0], prompt('REDACTED', 'xxxx'));
    assert.deepEqual((await registry.findSecrets()).findings, []);
  });

  const AROUND_WEAK = [
    'db.internal:5432:shop:app:%',
    'UID=app;PWD=%;',
    'password: ${DB_PASSWORD:%}',
    "define( 'DB_PASSWORD', '%' );",
    'password = process.env.DB_PASSWORD || "%"',
    '#define WIFI_PASSWORD "%"',
    "ConvertTo-SecureString '%'",
  ];
  for (const around of AROUND_WEAK) {
    it(`overwrites a weak password in ${around}`, async () => {
      const { home, store, registry } = claudeHome();
      const { id } = store.session({ prompt: around.replace('%', 'hunter2') });
      await registry.redact({ select: byId(id) }, YES);
      assert.equal((await textsOf(home, id))[0], around.replace('%', 'xxxxxxx'));
    });
  }

  it('names the file in which a weak password also stands by itself, whatever stood between it and its name', async () => {
    const { home, store, registry } = claudeHome();
    const prompt = (one: string, other: string) =>
      `- name: DB_PASSWORD\n  value: ${one}\npassword:\t${other}`;
    const { id, transcript } = store.session({
      prompt: prompt('s3cr3t', 'abc9zy'),
      reply: 'I will try s3cr3t',
    });
    const [{ remaining }] = (await registry.redact({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual(await textsOf(home, id), [prompt('xxxxxx', 'xxxxxx'), 'I will try s3cr3t']);
    assert.deepEqual(
      remaining!.map((place) => place.path),
      [transcript],
    );
    assert.match(remaining![0].why, /DB_PASSWORD=•+ without its name/);
  });

  it('names a recognised secret that it could not place, and only for the session that has it', async () => {
    const { store, registry } = claudeHome();
    const coloured = store.session({
      prompt: `${KEY} \u001b[1mDB_PASSWORD\u001b[m\u001b[K=marmalade`,
    });
    const other = store.session({
      prompt: 'DB_PASSWORD=Zq8kLm29xPa',
      records: [{ tool_use_id: 'Zq8kLm29xPa' }],
    });
    const clean = store.session({ prompt: 'DB_PASSWORD=Ab8kLm29xPq' });
    const { outcomes } = await registry.redact(
      { select: byId(coloured.id, other.id, clean.id) },
      YES,
    );
    assert.deepEqual(
      outcomes.map(({ remaining }) => remaining!.some(({ path }) => path === other.transcript)),
      [false, true, false],
    );
    assert.match(
      JSON.stringify(outcomes[0].remaining),
      /still holds DB_PASSWORD=•+, which could not be overwritten/,
    );
    assert.deepEqual(outcomes[2].remaining, []);
  });

  it('overwrites thousands of tokens of one issuer', async () => {
    const { home, store, registry } = claudeHome();
    const tokens = Array.from(
      { length: 2000 },
      (_, seed) => `${madeUp('eyJ{u33}.eyJ{u300}')}.${madeUp('{u43}', seed)}`,
    );
    const { id } = store.session({ reply: tokens.join('\n') });
    assert.equal((await registry.redact({ select: byId(id) }, YES)).outcomes[0].places, 2000);
    assert.deepEqual(home.traces(tokens[0].slice(0, 40)), []);
  });

  it('refuses a value that is short, common, or part of an id or a path, without quoting it', async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.session({
      cwd: home.path('projects', 'shop-v2-final'),
      prompt: 'password123 function abc12',
    });
    const before = home.snapshot();
    for (const value of [
      'abc12',
      'password123',
      'function',
      '20261231',
      'aaaaaaaaaaaaaaaaaaaa',
      id,
      'shop-v2-final',
    ]) {
      await assert.rejects(
        registry.redact({ select: byId(id), values: [KEY, value] }, YES),
        ({ code, message }) =>
          code === 'registry/bad-request' &&
          /^Value 2 is refused/.test(message) &&
          !message.includes(value),
      );
    }
    await assert.rejects(
      registry.redact({ select: byId(id), values: [] }, YES),
      /No value was given/,
    );
    assert.deepEqual(home.snapshot(), before);
  });

  it('changes no key, id or path, and names the file', async () => {
    const { store, registry } = claudeHome();
    const names = { [KEY]: 1, tool_use_id: KEY, file_path: `/srv/${KEY}`, parentUuid: KEY };
    const { id, transcript } = store.session({
      records: [{ type: 'user', names, access_key_id: KEY }],
    });
    const [{ remaining }] = (await registry.redact({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual(recordsOf(transcript).at(-1), {
      type: 'user',
      names,
      access_key_id: placeholder(KEY),
    });
    assert.deepEqual(
      remaining!.map((place) => place.path),
      [transcript],
    );
    assert.match(remaining![0].why, /still holds ghp_.*a key, an id or a path/);
  });

  it('takes signed reasoning out whole, and leaves the rest of it alone', async () => {
    const { store, registry } = claudeHome();
    const thought = (thinking: string) => ({
      type: 'assistant',
      uuid: thinking.slice(0, 4),
      message: { content: [{ type: 'thinking', thinking, signature: 'c2lnbmVk' }] },
    });
    const { id, transcript } = store.session({
      records: [thought(`Sees é ${KEY} twice ${KEY}`), thought('Harmless')],
    });
    const { size, mtimeMs } = fs.statSync(transcript);
    await registry.redact({ select: byId(id) }, YES);
    const removed = {
      type: 'assistant',
      uuid: 'Sees',
      message: { content: [{ type: 'text', text: '[Reasoning removed]' }] },
    };
    assert.deepEqual(recordsOf(transcript).slice(-2), [removed, thought('Harmless')]);
    assert.deepEqual(
      [fs.statSync(transcript).size, Math.round(fs.statSync(transcript).mtimeMs)],
      [size, Math.round(mtimeMs)],
    );
  });

  it("leaves a fork, its linked backup, another session's history and the settings, and names each", async () => {
    const { store, registry } = claudeHome();
    const source = store.session({ prompt: KEY });
    const fork = store.fork(source);
    store.typed(fork, KEY);
    const backup = write(store.path('file-history', source.id, 'env@v1'), KEY);
    const linked = backup.replace(source.id, fork.id);
    fs.mkdirSync(path.dirname(linked));
    fs.linkSync(backup, linked);
    const settings = write(store.path('settings.json'), { env: { TOKEN: KEY } });
    const [{ remaining }] = (await registry.redact({ select: byId(source.id) }, YES)).outcomes;
    assert.deepEqual([read(backup), read(linked)], [placeholder(KEY), KEY]);
    assert.deepEqual(
      recordsOf(store.history).map(({ display }) => display),
      [placeholder(KEY), KEY],
    );
    assert.deepEqual(
      remaining!.map((place) => place.path).sort(),
      [fork.transcript, linked, backup, store.history, settings].sort(),
    );
  });

  it('refuses a session in use, also one that is opened or changed while the person is asked', async () => {
    const { home, store, registry } = claudeHome();
    const [open, opened, changed] = [1, 2, 3].map(() => store.session({ prompt: KEY }));
    await runningClaude(home, store, { sessionId: open.id });
    const person = answering(async () => {
      await runningClaude(home, store, { sessionId: opened.id });
      append(changed.transcript, [
        { type: 'user', timestamp: new Date().toISOString(), message: { content: 'More' } },
      ]);
      return 'accepted';
    });
    const { outcomes } = await registry.redact({ select: {} }, person);
    assert.deepEqual(Object.fromEntries(outcomes.map(({ sessionId, code }) => [sessionId, code])), {
      [open.id]: 'session/delete-live',
      [opened.id]: 'session/delete-live',
      [changed.id]: 'session/rewrite-failed',
    });
    assert.equal(person.questions[0].leftOut!.length, 1);
    for (const { transcript } of [open, opened, changed]) assert.ok(read(transcript).includes(KEY));
  });

  it('reaches an earlier version, a label, leftovers, and a file that only the safety copy still has', async () => {
    const { home, store, registry } = claudeHome();
    const session = store.session({
      prompt: `Use ${KEY}`,
      records: [{ type: 'user', message: { content: 'Later' } }],
    });
    const [copied, swept] = [store.session(), store.session({ prompt: githubToken('swept') })];
    fs.rmSync(swept.transcript);
    const output = write(path.join(copied.side, 'tool-results', 'a.txt'), githubToken('output'));
    await protectAll(home);
    write(session.transcript, read(session.transcript).replace(/.*Later.*\n/, ''));
    fs.rmSync(output);
    await protectAll(home);
    const running = await runningClaude(home, store, { sessionId: session.id });
    assert.equal(
      await registry.rename({ ref: { id: session.id }, title: `Label ${KEY}` }),
      'label',
    );
    fs.rmSync(running.record);
    assert.deepEqual(verdicts(await registry.redact({ select: {} }, YES)), [
      'redacted',
      'redacted',
      'redacted',
    ]);
    for (const key of [KEY, githubToken('swept'), githubToken('output')])
      assert.deepEqual(home.traces(key.slice(4)), []);
  });

  it('leaves a dismissed value alone, keeps only its salted digest, and still masks it', async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.session({ prompt: `${KEY} ${githubToken('real')}` });
    await registry.dismissSecrets({ values: [KEY] });
    const scan = await registry.findSecrets();
    assert.deepEqual(
      [scan.findings[0].secrets.map(({ value }) => value), scan.dismissed],
      [[githubToken('real')], 1],
    );
    assert.ok(!scan.findings[0].session.title.includes(KEY));
    await registry.redact({ select: byId(id) }, YES);
    assert.equal((await textsOf(home, id))[0], `${KEY} ${placeholder(KEY)}`);
    assert.ok(!read(home.path('.session-registry', 'dismissed.json')).includes(KEY.slice(4, 12)));
    await registry.dismissSecrets({ forgetAll: true });
    assert.equal((await registry.findSecrets()).findings.length, 1);
  });

  it('keeps the length of a Codex rollout, on which its forks rely, and refuses a compressed one', async () => {
    const home = newHome();
    const store = CodexStore.in(home);
    const [plain, packed] = [
      store.thread({ prompt: `Use ${KEY}` }),
      store.thread({ prompt: `Use ${KEY}` }),
    ];
    const { location } = await home.registry().show({ id: plain.id });
    const other = (await home.registry().show({ id: packed.id })).location;
    const { zstdCompressSync } = await import('node:zlib');
    write(`${other}.zst`, zstdCompressSync(fs.readFileSync(other)));
    fs.rmSync(other);
    const before = read(location);
    const result = await home.registry().redact({ select: byId(plain.id, packed.id) }, YES);
    assert.deepEqual(verdicts(result), ['redacted', 'session/unsupported']);
    assert.equal(read(location), before.replaceAll(KEY, placeholder(KEY)));
    assert.match(result.outcomes[1].reason!, /is compressed. Resume it once/);
  });

  it("reaches a session's own database, in the store, its copy and the trash", async () => {
    const home = newHome();
    const { id } = new CopilotStore(home.root).session();
    const registry = home.registry();
    const file = home.path('.copilot', 'session-state', id, 'session.db');
    withDatabase(file, (database) =>
      database.exec(
        `CREATE TABLE notes (text); INSERT INTO notes VALUES ('Try ${KEY} '), ('Other')`,
      ),
    );
    await protectAll(home);
    await registry.delete({ select: byId(id) });
    assert.deepEqual(verdicts(await registry.redact({ select: byId(id), values: [KEY] }, YES)), [
      'redacted',
    ]);
    assert.deepEqual(home.traces(KEY), []);
    assert.equal((await registry.restore(byId(id))).outcomes[0].reason, undefined);
    assert.deepEqual(dump(file).notes, ["'Other'", `'Try ${placeholder(KEY)} '`]);
  });

  it('is repeated, from a journal without the value, once an agent that writes its history back has quit', async () => {
    const home = newHome();
    const store = new CopilotStore(home.root);
    const { id } = store.fullSession(KEY);
    const history = home.path('.copilot', 'command-history-state.json');
    const remembered = readJson(history);
    const { child, pid } = await idleProcess(home, { argv0: 'copilot' });
    store.lock(store.session(), pid);
    const registry = home.registry();
    const [outcome] = (await registry.redact({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual([outcome.outcome, outcome.cleanupPending], ['redacted', true]);
    assert.equal(filesBelow(home.path('.session-registry', 'rewrites')).length, 1);
    assert.deepEqual(home.traces(KEY.slice(-20)), []);
    assert.match(
      (await registry.doctor()).warnings.join(),
      /A redaction has still to finish in .*command-history/,
    );
    write(history, { commandHistory: ['A later prompt', ...remembered.commandHistory] });
    child.kill();
    await new Promise((resolve) => child.once('exit', resolve));
    assert.deepEqual((await registry.doctor()).warnings, []);
    assert.deepEqual(
      [home.traces(KEY.slice(-20)), filesBelow(home.path('.session-registry', 'rewrites'))],
      [[], []],
    );
  });
});
