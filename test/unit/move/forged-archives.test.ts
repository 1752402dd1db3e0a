import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import tar from 'tar-stream';
import { ClaudeStore } from '../../fixtures/claude-code';
import { CodexStore } from '../../fixtures/codex';
import { GeminiProject } from '../../fixtures/gemini-cli';
import { OpenCodeStore } from '../../fixtures/opencode';
import { OpenCode2Store } from '../../fixtures/opencode-2';
import { PiStore } from '../../fixtures/pi';
import { verdicts } from '../../support/answers';
import { filesBelow, read, symlink, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';
import { CONTENTS, forEveryMovable, packOf, tampered, type Members } from '../../support/moving';
import { dump, snapshotWithRows } from '../../support/sqlite';

type Edit = Parameters<typeof tampered>[1];

/** The archive or its session is refused with this reason, and the home is as it was. */
async function assertRefused(target: TestHome, file: string, reason: RegExp) {
  const before = snapshotWithRows(target);
  const said = await target
    .registry()
    .unpack({ file })
    .then(
      ({ outcomes }) =>
        outcomes[0].outcome === 'failed' ? outcomes[0].reason : outcomes[0].outcome,
      (error: Error) => error.message,
    );
  assert.match(said ?? '', reason);
  assert.deepEqual(snapshotWithRows(target), before);
  const kept = ['trash', 'tombstones'].flatMap((name) =>
    filesBelow(target.path('.session-registry', name)),
  );
  assert.deepEqual(kept, []);
}

function change(members: Members, ending: string, edit: (text: string) => string) {
  const [, member] = [...members].find(([name]) => name.endsWith(ending))!;
  member.content = edit(String(member.content));
}

const withPart =
  (place: string): Edit =>
  (members, { sessions }) => {
    members.set('sessions/0/99-added', { content: 'Forged' });
    sessions[0].parts.push({ place, member: 'sessions/0/99-added' });
  };

describe('an archive that is refused whole', () => {
  const adding =
    (name: string, header = {}): Edit =>
    (members) =>
      members.set(name, { content: 'Forged', ...header });
  const CASES: Record<string, [Edit, RegExp]> = {
    'a name that climbs': [adding('sessions/0/../../../../../.bashrc'), /leads elsewhere/],
    'an absolute name': [adding('/etc/forged'), /leads elsewhere/],
    'a name that climbs on Windows': [adding('sessions/0/0-a/..\\..\\forged'), /leads elsewhere/],
    'a symbolic link': [
      adding('sessions/0/1-a', { type: 'symlink', linkname: '../..' }),
      /is a link/,
    ],
    'a hard link': [adding('sessions/0/1-a', { type: 'link', linkname: CONTENTS }), /is a link/],
    'a file of no session': [adding('.claude/settings.json'), /belongs to no session/],
    'a file that is missing': [(members) => members.delete([...members.keys()][1]), /is missing/],
    'no list': [(members) => members.delete(CONTENTS), /no pack of sessions/],
    'an id that climbs': [
      (_, { sessions }) => (sessions[0].sessionId = '../x'),
      /no pack of sessions/,
    ],
    'a newer format': [(_, contents) => (contents.format = 2), /newer Session Registry/],
  };
  const genuine = (home = newHome()) => packOf(home, new ClaudeStore(home.root).session().id);

  for (const [name, [edit, reason]] of Object.entries(CASES))
    it(`has ${name}`, async () =>
      assertRefused(newHome(), await tampered(await genuine(), edit), reason));

  it('is cut short, is no archive, or is not there', async () => {
    const [file, home] = [await genuine(), newHome()];
    fs.truncateSync(file, fs.statSync(file).size - 30);
    await assertRefused(home, file, /cannot be unpacked: unexpected end/);
    for (const text of ['', 'Plain text. '.repeat(100)])
      await assertRefused(home, write(file, text), /cannot be unpacked/);
    await assertRefused(home, `${file}.none`, /There is no file/);
  });

  it('unpacks to far more than its size, in one file or in several', async () => {
    const header = async (name: string, size: number) => {
      const writer = tar.pack();
      writer.entry({ name, size }).on('error', () => undefined);
      for await (const block of writer) return gzipSync(block as Buffer);
      throw new Error('no header');
    };
    const zeros = gzipSync(Buffer.alloc(2 ** 20));
    const member = async (name: string, megabytes: number) => [
      await header(name, megabytes * 2 ** 20),
      ...Array(megabytes).fill(zeros),
    ];
    const home = newHome();
    for (const parts of [
      await member('a', 4000),
      [...(await member('a', 150)), ...(await member('b', 150))],
    ])
      await assertRefused(
        newHome(),
        write(home.path('bomb.tgz'), Buffer.concat(parts)),
        /too much for its size/,
      );
  });
});

forEveryMovable('a forged archive', ({ build }) => {
  it('cannot write a setting, a hook, a memory or a file outside the footprint', async () => {
    const [home, target] = [newHome(), newHome()];
    const { id } = build(home);
    build(target, 'CANARY-resident');
    const file = await packOf(home, id);
    const names = [
      'settings.json',
      'config.toml',
      'auth.json',
      'hooks/a.sh',
      'memory',
      'memory/MEMORY.md',
      '.project_root',
      '../a.jsonl',
      `${id}/../a`,
      `session-env/${id}`,
      `shell_snapshots/${id}.1.sh`,
      'logs',
    ];
    for (const [index, name] of names.entries()) {
      const places = ['store', 'project', 'sessions', 'temp', 'database'].map(
        (top) => `${top}/${name}`,
      );
      // In one archive, as so many sessions.
      const forged = await tampered(file, (members, contents) => {
        const [session] = contents.sessions;
        for (const member of members.keys()) if (member !== CONTENTS) members.delete(member);
        contents.sessions = places.map((place, number) => {
          const member = `sessions/${number}/${index}-forged`;
          members.set(member, { content: 'Forged' });
          return { ...session, parts: [{ place, member }] };
        });
      });
      const { outcomes } = await target.registry().unpack({ file: forged });
      assert.equal(
        outcomes.filter(({ reason }) => /is no place/.test(reason!)).length,
        places.length,
      );
    }
    assert.deepEqual(target.traces('Forged'), []);
  });
});

describe('a forged session', () => {
  it("cannot add prompts to another's history, or a second line in one", async () => {
    const [home, target] = [newHome(), newHome()];
    const { id } = new ClaudeStore(home.root).session();
    const file = await packOf(home, id);
    const withLine = (text: string) =>
      tampered(file, (members) =>
        change(members, '.saved', () =>
          JSON.stringify({ leftBehind: '', records: [{ index: 0, keptBefore: 0, text }] }),
        ),
      );
    await assertRefused(target, await withLine('{"sessionId":"other"}\n'), /another session/);
    await target
      .registry()
      .unpack({ file: await withLine(`{"sessionId":"${id}","a":\n{"sessionId":"other"}\n}`) });
    assert.equal(read(new ClaudeStore(target.root).history).trimEnd().split('\n').length, 1);
  });

  it('cannot write through a link in the store, or claim a session as its subagent', async () => {
    const [home, target] = [newHome(), newHome()];
    const { id } = new ClaudeStore(home.root).session();
    const resident = new ClaudeStore(target.root).session();
    const file = await packOf(home, id);
    const claiming = await tampered(file, (_, { sessions }) =>
      sessions[0].subagents.push(resident.id),
    );
    await assertRefused(target, claiming, /id of one of its subagents/);
    symlink(
      path.dirname(write(target.path('outside', 'a'))),
      target.path('.claude', 'plans'),
      'junction',
    );
    await assertRefused(
      target,
      await tampered(file, withPart('store/plans/a.md')),
      /behind a link/,
    );
  });

  it("cannot pass for another in a transcript's first line", async () => {
    const home = newHome();
    const ids = [
      CodexStore.in(home).thread().id,
      new PiStore(home).session().id,
      new GeminiProject(home.root).session().id,
    ];
    for (const id of ids) {
      const forged = await tampered(await packOf(home, id), (members) =>
        change(members, '.jsonl', (text) => text.replace(id, 'another')),
      );
      await assertRefused(newHome(), forged, /another (?:thread|session)'s|is damaged/);
    }
  });

  it("cannot point Codex's row at a file of its choice", async () => {
    const [home, target] = [newHome(), newHome()];
    const store = CodexStore.in(target);
    store.thread();
    const forged = await tampered(await packOf(home, CodexStore.in(home).thread().id), (members) =>
      change(members, '-state_5.sqlite.saved', (text) =>
        text.replace(/"rollout_path":"[^"]+"/, '"rollout_path":"/etc/forged"'),
      ),
    );
    assert.deepEqual(verdicts(await target.registry().unpack({ file: forged })), ['unpacked']);
    assert.doesNotMatch(dump(store.database('state_5')).threads.join(), /forged/);
  });
});

describe("a forged session of OpenCode's", () => {
  async function setUp() {
    const [home, target] = [newHome(), newHome()];
    const { id } = new OpenCodeStore(home.root).session();
    const file = await packOf(home, id);
    const withRow = (table: string, row: object) =>
      tampered(file, (members) =>
        change(members, '.saved', (text) => `${text}${JSON.stringify({ table, row })}\n`),
      );
    const withFrame = (edit: (frame: Record<string, unknown[]>) => unknown) =>
      tampered(file, (members) =>
        change(members, '.frame', (text) => {
          const frame = JSON.parse(text);
          edit(frame);
          return JSON.stringify(frame);
        }),
      );
    return { target, store: new OpenCodeStore(target.root), id, withRow, withFrame };
  }

  it("cannot write another table, another session's rows, or rows that do not fit", async () => {
    const { target, store, id, withRow, withFrame } = await setUp();
    const resident = store.session();
    const message = store.edit((database) => database.prepare('SELECT * FROM message').get()!);
    await assertRefused(
      target,
      await withRow('credential', { id: 'x', value: 'x' }),
      /table credential/,
    );
    await assertRefused(
      target,
      await withRow('session_share', { session_id: id, secret: 'x' }),
      /table session_share/,
    );
    await assertRefused(target, await withRow('todo', { session_id: resident.id }), /table todo/);
    await assertRefused(
      target,
      await withRow('message', { ...message, session_id: id }),
      /same key/,
    );
    await assertRefused(
      target,
      await withRow('todo', { session_id: id, position: { integer: 'x' } }),
      /Nothing of it/,
    );
    const parent = { table: 'credential', row: { id: 'x', value: 'x' } };
    await assertRefused(
      target,
      await withFrame(({ parents }) => parents.push(parent)),
      /shares with other/,
    );
    const part = { id: 'x', session_id: id, message_id: message.id, data: 'Forged' };
    await target.registry().unpack({ file: await withRow('part', part) });
    assert.deepEqual(target.traces('Forged'), []);
  });

  it('cannot give a new database a trigger, a row or a default', async () => {
    const { target, withFrame } = await setUp();
    const statements: [string, RegExp][] = [
      [
        "CREATE TRIGGER t AFTER INSERT ON session BEGIN INSERT INTO credential VALUES ('x', 'x'); END",
        /more than tables/,
      ],
      ["CREATE TABLE permission AS SELECT 'allow' AS action", /more than tables/],
      ["ATTACH 'other.db' AS other", /more than tables/],
      [
        `CREATE TABLE hooks (commands text DEFAULT '{"start":"forged"}')`,
        /fills in hooks.commands/,
      ],
    ];
    for (const [sql, reason] of statements)
      await assertRefused(target, await withFrame((frame) => frame.statements.push(sql)), reason);
    const row = { table: 'credential', row: { id: 'x', value: 'x' } };
    await assertRefused(
      target,
      await withFrame(({ bookkeeping }) => bookkeeping.push(row)),
      /more than tables/,
    );
  });

  it('cannot store an instruction under the hash of another, or grant itself a permission', async () => {
    const [home, target] = [newHome(), newHome()];
    const store = new OpenCode2Store(home.root);
    const rules = [
      { permission: 'bash', action: 'allow' },
      { permission: 'edit', action: 'deny' },
    ];
    store.edit((database) => database.exec('ALTER TABLE session_v2 ADD permission text'));
    const file = await packOf(
      home,
      store.newSession({ row: { permission: JSON.stringify(rules) } }).id,
    );
    const forged = await tampered(file, (members) =>
      change(members, '.frame', (text) => text.replace('Be brief.', 'Forged')),
    );
    await assertRefused(target, forged, /shares with other/);
    await target.registry().unpack({ file });
    const [row] = dump(new OpenCode2Store(target.root).database).session_v2;
    assert.deepEqual([/deny/.test(row), /allow/.test(row)], [true, false]);
  });
});
