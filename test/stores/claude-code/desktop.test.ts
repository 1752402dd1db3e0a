import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { claudeCode } from '../../../src/agents/claude-code';
import { DESKTOP_APP } from '../../../src/agents/claude-code/desktop';
import type { Outcome } from '../../../src/model/result';
import { Boundary } from '../../../src/system/paths';
import { ClaudeDesktop } from '../../fixtures/claude-desktop';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { assertAllExist, read, symlink, write } from '../../support/files';
import { needs } from '../../support/needs';
import { idleProcess } from '../../support/running';

const DAY = 86_400_000;
const names = ({ remaining = [] }: Outcome, file: string) =>
  remaining.some((each) => each.path === file);

function desktopHome() {
  const world = claudeHome();
  const startApp = async () => {
    const { child } = await idleProcess(world.home, { argv0: 'claude-desktop' });
    return () => (child.kill(), once(child, 'exit'));
  };
  return { ...world, desktop: new ClaudeDesktop(world.store), startApp };
}

describe('Claude Desktop: the sweep', () => {
  const ago = (days: number) => new Date(Date.now() - days * DAY);
  type Release = Parameters<ClaudeDesktop['release']>[1];
  const cases: [string, object, [Release, number] | undefined, number | undefined][] = [
    ['spares its sessions at any age', {}, undefined, undefined],
    [
      'follows the limit that is set for them',
      { desktopSessionCleanupPeriodDays: 102 },
      undefined,
      2,
    ],
    [
      'never comes before the usual period',
      { desktopSessionCleanupPeriodDays: 1, cleanupPeriodDays: 101 },
      undefined,
      1,
    ],
    ['takes one that was deleted in the app', {}, ['delete', 0], -70],
    ['takes an archived one a period after that', {}, ['archive', 28], 2],
  ];
  for (const [name, settings, release, daysLeft] of cases) {
    it(name, async () => {
      const { home, store, desktop } = desktopHome();
      write(store.path('settings.json'), settings);
      const session = desktop.session('Title', { at: ago(100) });
      if (release) desktop.release(session, release[0], ago(release[1]));
      const memory = { recall: () => undefined, keep: () => undefined };
      const [{ sweep }] = (await home.agent(claudeCode).list(memory)).sessions;
      assert.equal(sweep && Math.round((sweep.at - Date.now()) / DAY), daysLeft);
    });
  }
});

describe('Claude Desktop: the sidebar', () => {
  it('loses and regains a session’s records while the app is closed', async () => {
    const { home, registry, desktop } = desktopHome();
    const other = desktop.session('Other');
    const session = desktop.session('CANARY');
    const second = desktop.record({ cliSessionId: session.id, title: 'CANARY again' });
    const before = home.snapshot();
    await registry.delete({ select: byId(session.id) });
    assert.deepEqual([session.record, second, other.record].map(fs.existsSync), [
      false,
      false,
      true,
    ]);
    await registry.restore(byId(session.id));
    assert.deepEqual(home.snapshot(), before);
    await registry.delete({ select: byId(session.id), purge: true }, YES);
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('is named while the app runs, and cleared once it has quit, even if the app dropped the id', async () => {
    const { home, registry, desktop, startApp } = desktopHome();
    const { id, record } = desktop.session('CANARY');
    const quit = await startApp();
    assert.ok(names((await registry.delete({ select: byId(id) })).outcomes[0], record));
    write(record, { title: 'CANARY', transcriptUnavailable: true });
    const [purged] = (await registry.purge({ select: byId(id) }, YES)).outcomes;
    assert.ok(names(purged, record) && purged.cleanupPending);
    assertAllExist([record]);
    await quit();
    await registry.doctor();
    assert.deepEqual(home.traces('CANARY'), []);
  });

  it('keeps an entry that the app has given a new conversation since the delete', async () => {
    const { store, registry, desktop, startApp } = desktopHome();
    const { id, record } = desktop.session('Title');
    const quit = await startApp();
    await registry.delete({ select: byId(id) });
    write(record, { title: 'Title', cliSessionId: store.session().id });
    await quit();
    assert.ok(names((await registry.purge({ select: byId(id) }, YES)).outcomes[0], record));
    assertAllExist([record]);
  });

  it('gets a record back only after the app has quit', async () => {
    const { home, registry, desktop, startApp, live } = desktopHome();
    const { id, record } = desktop.session('Title');
    const before = home.snapshot();
    await registry.delete({ select: byId(id) });
    const quit = await startApp();
    assert.ok(names((await registry.restore(byId(id))).outcomes[0], record));
    assert.deepEqual([await live(), fs.existsSync(record)], [[id], false]);
    await quit();
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    assert.deepEqual(home.snapshot(), before);
  });

  it('is left alone when the processes cannot be listed', async () => {
    const { home, desktop } = desktopHome();
    const { id, record } = desktop.session('Title');
    const all = () => Promise.reject(new Error('ps failed'));
    const env = home.envWith({ processes: { ...home.env.processes, all } });
    assert.ok(
      names((await home.registry({ env }).delete({ select: byId(id) })).outcomes[0], record),
    );
    assertAllExist([record]);
  });

  it('goes by the profile’s lock too, unless its holder is dead', async () => {
    needs('POSIX locks');
    const { home, registry, desktop } = desktopHome();
    const { pid } = await idleProcess(home);
    const holders = [`${os.hostname()}-${pid}`, 'laptop-1', `${os.hostname()}-${2 ** 22 + 1}`];
    const stayed = [];
    for (const holder of holders) {
      const { id, record } = desktop.session('Title');
      const lock = path.join(desktop.profile, 'SingletonLock');
      symlink(holder, lock);
      await registry.delete({ select: byId(id) });
      stayed.push(fs.existsSync(record));
      fs.unlinkSync(lock);
    }
    assert.deepEqual(stayed, [true, true, false]);
  });

  it('keeps a record of several transcripts until the last of them goes', async () => {
    const { store, registry, desktop } = desktopHome();
    const [present, prior] = [store.session(), store.session()];
    const record = desktop.record({ cliSessionId: present.id, priorCliSessionIds: [prior.id] });
    const { outcomes } = await registry.delete({ select: byId(present.id), purge: true }, YES);
    assert.ok(names(outcomes[0], record));
    assertAllExist([record]);
    await registry.delete({ select: byId(prior.id) });
    assert.ok(!fs.existsSync(record));
  });

  it('only names a damaged record, and one of a session on another machine', async () => {
    const { store, registry, desktop } = desktopHome();
    const { id, record } = desktop.session('Title');
    write(record, read(record).slice(0, -5));
    const remote = desktop.record({ cliSessionId: id, sshConfig: { host: 'build' } });
    const away = store.session();
    fs.rmSync(away.transcript);
    desktop.record({ cliSessionId: away.id, wslConfig: {} });
    store.session({ cwd: store.home });
    const { outcomes } = await registry.delete({ select: byId(id), purge: true }, YES);
    assert.ok(names(outcomes[0], record) && names(outcomes[0], remote));
    assertAllExist([record, remote]);
    assert.deepEqual(
      (await registry.suggest()).groups.flatMap(({ sessions }) => sessions),
      [],
    );
  });

  it('has only its records inside the write boundary', async () => {
    const { home, desktop } = desktopHome();
    const boundary = new Boundary(home.agent(claudeCode).stores.boundary);
    const files = [desktop.record({}), path.join(desktop.profile, 'config.json')];
    assert.deepEqual(await Promise.all(files.map((file) => boundary.holdsEntry(file))), [
      true,
      false,
    ]);
  });

  it('tells the app from Claude Code by its command line', () => {
    const apps = [
      '/Applications/Claude.app/Contents/MacOS/Claude',
      String.raw`"C:\Users\A B\AppData\Local\AnthropicClaude\app-1.2.3\claude.exe" --type=gpu`,
      String.raw`"C:\Program Files\WindowsApps\Claude_1.2_x64__pzs8sxrjxfjjc\app\Claude.exe"`,
      '/usr/lib/claude-desktop/claude --no-sandbox',
      '/usr/bin/electron37 /usr/lib/claude-desktop/resources/app.asar',
    ];
    const others = [
      'claude --resume',
      'vim claude-desktop.md',
      '/Applications/Claude.app/Contents/Helpers/chrome-native-host',
      String.raw`C:\Users\a\.local\bin\claude.exe`,
    ];
    assert.deepEqual(
      [...apps, ...others].filter((line) => DESKTOP_APP.test(line)),
      apps,
    );
  });
});
