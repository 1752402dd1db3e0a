import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import stringWidth from 'string-width';
import { ProcessLock } from '../../../src/system/process-lock';
import { CodexStore } from '../../fixtures/codex';
import { GeminiProject } from '../../fixtures/gemini-cli';
import { byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { read, write } from '../../support/files';
import { CLI, type TestHome } from '../../support/home';
import { githubToken } from '../../support/keys';
import { standIn } from '../../support/programs';
import { daysAgo } from '../../support/time';
import { onTerminal } from './terminal';

const idsOf = ({ sessions }: { sessions: { sessionId: string }[] }) =>
  sessions.map(({ sessionId }) => sessionId);

async function pipedTo(home: TestHome, input: string, ...args: string[]) {
  const child = home.spawn(process.execPath, [CLI, ...args, '--json']);
  child.stdin!.end(input);
  const [output, [status]] = await Promise.all([text(child.stdout!), once(child, 'close')]);
  return { ...JSON.parse(output), status };
}

describe('the command line’s filters', () => {
  it('list by text and age, by whole size or title, and up to a limit', async () => {
    const { home, store } = claudeHome();
    const long = store.session({ title: 'Beta 10', padding: 5000, at: daysAgo(40) });
    const heavy = store.session({ title: 'Beta 9', at: daysAgo(10) });
    const fresh = store.session({ title: 'Alpha' });
    write(store.path('file-history', heavy.id, 'backup'), 'x'.repeat(50_000));
    const list = async (...args: string[]) => idsOf(await home.json('list', ...args));
    assert.deepEqual(await list('--query', 'beta'), [heavy.id, long.id]);
    assert.deepEqual(await list('--newer-than', '30', '--older-than', '5'), [heavy.id]);
    assert.deepEqual(await list('--sort', 'title'), [fresh.id, heavy.id, long.id]);
    const largest = await home.json('list', '--sort', 'size', '--limit', '2');
    assert.deepEqual([idsOf(largest), largest.total], [[heavy.id, long.id], 3]);
    assert.ok(largest.sessions[0].totalBytes > 50_000);
  });

  it('take a project’s bare name for every agent alike, as its path', async () => {
    const { home, store } = claudeHome();
    const { cwd } = store.session();
    CodexStore.in(home).thread({ cwd });
    new GeminiProject(home.root).session();
    store.session({ cwd: home.path('projects', 'workshop') });
    for (const project of ['shop', 'SHOP', '~/projects/shop', cwd, 'projects/shop/'])
      assert.equal((await home.json('list', '--project', project)).total, 3, project);
    const { previewCount } = await home.json('delete', '--all', '--project', 'shop', '--dry-run');
    assert.equal(previewCount, 3);
  });

  it('refuse a name that is one folder’s, and an agent’s own for another', async () => {
    const { home, store } = claudeHome();
    store.session({ cwd: '/own/my-app' });
    const gemini = new GeminiProject(home.root, { slug: 'my-app' });
    gemini.session();
    write(gemini.path('.project_root'), '/clients/my_app');
    const { stderr } = await home.cli('delete', '--all', '--project', 'my-app', '--yes');
    assert.match(stderr, /fits 2 projects: \/clients\/my_app, \/own\/my-app/);
  });

  it('refuse a name that fits several projects, live or in the trash, and say when it fits none', async () => {
    const { home, store, registry, trashed } = claudeHome();
    const [, other] = [store.session(), store.session({ cwd: '/clients/shop' })];
    await registry.delete({ select: byId(other.id) });
    const commands = [
      ['list'],
      ['list', '--trash'],
      ['search', 'cart'],
      ['storage'],
      ['cleanup'],
      ['delete', '--all', '--yes'],
      ['restore', '--all'],
      ['purge', '--all', '--yes'],
    ];
    for (const args of commands) {
      const several = await home.cli(...args, '--project', 'shop');
      assert.equal(several.status, 2, args.join(' '));
      assert.match(several.stderr, /fits 2 projects: \/clients\/shop, .*projects.shop\./);
      const none = await home.cli(...args, '--project', 'shpo');
      assert.match(none.stderr, /No session was found in a project "shpo"/, args.join(' '));
    }
    assert.deepEqual(await trashed(), [other.id]);
    const quiet = await home.json('list', '--trash', '--project', '~/projects/shop');
    assert.deepEqual([quiet.total, quiet.warnings], [0, []]);
  });

  it('search for all of several words, in any messages', async () => {
    const { home, store } = claudeHome();
    const both = store.session({ prompt: 'What about rounding?', reply: 'Use half-even.' });
    store.session({ prompt: 'What about rounding?' });
    assert.equal((await home.json('search', 'rounding half-even')).total, 0);
    const found = await home.json('search', 'rounding half-even', '--all-words');
    assert.deepEqual(idsOf(found), [both.id]);
    assert.match(JSON.stringify(found.sessions[0].snippets), /Use half-even.*about rounding/);
  });
});

describe('the command line’s verbs', () => {
  it('undo one delete at a time, and restore --all the rest', async () => {
    const { home, store, live, trashed } = claudeHome();
    const [first, second, third, fourth] = [1, 2, 3, 4].map(() => store.session().id);
    await home.cli('delete', first);
    await home.cli('delete', second);
    await home.cli('delete', third, fourth, '--yes');
    assert.equal((await home.json('undo', '--dry-run')).planned.length, 2);
    assert.deepEqual(await live(), []);
    assert.deepEqual(verdicts(await home.json('undo')), ['restored', 'restored']);
    assert.deepEqual(await trashed(), [second, first]);
    assert.equal((await home.json('restore', '--all', '--dry-run')).planned.length, 2);
    assert.deepEqual(verdicts(await home.json('restore', '--all')), ['restored', 'restored']);
    assert.deepEqual([(await home.json('undo')).outcomes, await trashed()], [[], []]);
    assert.equal((await home.cli('restore')).status, 2);
  });

  it('purge --older-than by the date of deletion, not of use', async () => {
    const { home, store, registry, trashed } = claudeHome();
    const [early, late] = [1, 2].map(() => store.session({ at: daysAgo(90) }).id);
    await home
      .registry({ env: home.envWith({ now: () => daysAgo(40) }) })
      .delete({ select: byId(early) });
    await registry.delete({ select: byId(late) });
    assert.deepEqual(verdicts(await home.json('purge', '--older-than', '30', '--yes')), ['purged']);
    assert.deepEqual(await trashed(), [late]);
  });

  it('pin, unpin and rename, and change nothing on a dry run', async () => {
    const { home, store } = claudeHome();
    const { id } = store.session({ title: 'Before' });
    const shown = async () => {
      const [{ title, pinned }] = (await home.json('list')).sessions;
      return [title, pinned];
    };
    assert.match((await home.cli('pin', id, '--dry-run')).stdout, /^Would pin: "Before"/);
    assert.match((await home.cli('rename', id, 'After', '--dry-run')).stdout, /would rename/);
    assert.deepEqual(await shown(), ['Before', undefined]);
    assert.equal((await home.json('pin', id.slice(0, 8))).sessions[0].pinned, true);
    assert.equal((await home.json('rename', id, 'After')).renamed, 'natively');
    assert.deepEqual(await shown(), ['After', true]);
    await home.cli('unpin', id, '--yes');
    assert.deepEqual(await shown(), ['After', undefined]);
    const missing = await home.json('pin', id, 'missing-id');
    assert.deepEqual([missing.status, missing.error.code], [1, 'session/not-found']);
    assert.deepEqual(await shown(), ['After', undefined]);
  });

  it('resume in the session’s folder', async () => {
    const { home, store } = claudeHome();
    const { id, cwd } = store.session();
    assert.match((await home.cli('resume', id)).stderr, /folder .* is gone/);
    fs.mkdirSync(cwd, { recursive: true });
    standIn(home, 'claude', 'echo "$PWD $* [$ELECTRON_RUN_AS_NODE]"');
    home.variables.ELECTRON_RUN_AS_NODE = '1';
    assert.equal((await home.cli('resume', id)).stdout, `${cwd} --resume ${id} []\n`);
    const planned = await home.json('resume', id);
    assert.deepEqual([planned.program, planned.cwd], ['claude', cwd]);
  });

  it('resume in the usual store while a variable names another', async () => {
    const { home, store } = claudeHome();
    const { id } = store.session({ cwd: home.root });
    home.variables.CLAUDE_CONFIG_DIR = home.path('work');
    home.configure({ extraRoots: { 'claude-code': ['~/.claude'] } });
    standIn(home, 'claude', 'echo "${CLAUDE_CONFIG_DIR-unset}"');
    const { stdout, stderr } = await home.cli('resume', id);
    assert.equal(stdout, 'unset\n');
    assert.equal(stderr, `In ${home.root}, without CLAUDE_CONFIG_DIR: claude --resume ${id}\n`);
  });

  it('give storage by agent, project and age, with leftovers and the trash', async () => {
    const { home, store, registry } = claudeHome();
    const heavy = store.session({ cwd: '/big', at: daysAgo(40) });
    write(store.path('file-history', heavy.id, 'backup'), 'x'.repeat(500_000));
    const gone = store.session({ history: false });
    write(store.path('file-history', gone.id, 'backup'), 'x'.repeat(70_000));
    fs.rmSync(gone.transcript);
    store.session();
    await registry.delete({ select: byId(store.session({ padding: 30_000 }).id) });
    const found = await home.json('storage');
    const thousands = ({ bytes }: { bytes: number }) => Math.floor(bytes / 10_000) * 10;
    assert.deepEqual(
      [found, found.live, found.leftovers, found.trash].map(thousands),
      [600, 500, 70, 30],
    );
    assert.deepEqual(
      [found.byAgent[0].agent, found.byProject[0].project, found.largest[0].sessionId],
      ['claude-code', '/big', heavy.id],
    );
    assert.deepEqual([found.byAge[2].age, thousands(found.byAge[2])], ['30 to 90 days', 500]);
  });

  it('connect only after a yes, with the stores’ variables for a client that passes none', async () => {
    const { home } = claudeHome();
    const { id } = new CodexStore(home.path('work', 'codex')).thread();
    const usual = CodexStore.in(home).thread();
    standIn(home, 'codex', 'echo "$*" >> "$HOME/calls"');
    const elsewhere = { CODEX_HOME: home.path('work', 'codex'), OPENAI_API_KEY: '/secret' };
    const connect = (...args: string[]) =>
      home.run(process.execPath, [CLI, 'connect', 'codex', ...args], { env: elsewhere });
    assert.match((await connect('--dry-run')).stdout, /CODEX_HOME=.*\n.*codex mcp add/);
    assert.equal((await connect()).status, 1);
    assert.ok(!fs.existsSync(home.path('calls')));
    assert.equal((await connect('--yes')).status, 0);
    const launcher = home.path('.session-registry', 'bin', 'session-registry');
    assert.ok(read(home.path('calls')).includes(`mcp add session-registry -- ${launcher} mcp`));
    assert.ok((await home.run(launcher, ['list'])).stdout.includes(id));
    const overridden = await home.run(launcher, ['list'], { env: { CODEX_HOME: home.path('x') } });
    assert.ok(!overridden.stdout.includes(id));
    assert.deepEqual(home.traces('OPENAI_API_KEY'), []);
    for (const marker of ['CLAUDECODE', 'COPILOT_AGENT_SESSION_ID', 'GEMINI_CLI', 'OPENCODE']) {
      const { stdout } = await home.run(launcher, ['list'], { env: { [marker]: '1' } });
      assert.deepEqual([stdout.includes(usual.id), stdout.includes(id)], [true, false]);
    }
    standIn(home, 'claude', '');
    assert.equal((await home.cli('connect', 'claude', '--yes')).status, 0);
    assert.ok((await home.run(launcher, ['list'])).stdout.includes(id));
    assert.equal((await home.json('disconnect', 'codex', '--yes')).confirmation, 'accepted');
    assert.equal((await home.cli('connect', 'nobody')).status, 2);
  });

  it('keep an entry that the person wrote, when an old OpenCode adds none', async () => {
    const { home } = claudeHome();
    standIn(home, 'opencode', 'echo 1.0.0');
    const text = '{ "mcp": { "session-registry": { "command": ["mine"] } } }';
    const file = write(home.path('.config', 'opencode', 'opencode.json'), text);
    assert.match((await home.cli('connect', 'opencode', '--yes')).stderr, /did not add the server/);
    assert.equal(read(file), text);
  });
});

describe('ids from standard input', () => {
  it('stand for a -, whatever ends their lines, and spare pinned sessions', async () => {
    const { home, store, live } = claudeHome();
    const [a, b, pinned] = [1, 2, 3].map(() => store.session().id);
    await pipedTo(home, pinned, 'pin', '-');
    const deleted = await pipedTo(home, `\ufeff${a}\r\n${b}\r\n`, 'delete', '-', '--yes');
    assert.deepEqual(verdicts(deleted), ['deleted', 'deleted']);
    assert.deepEqual(verdicts(await pipedTo(home, pinned, 'delete', '-')), ['session/pinned']);
    const { stdout } = await home.cli('list', '--trash', '--ids');
    await pipedTo(home, stdout, 'restore', '-');
    assert.equal((await live()).length, 3);
  });

  it('may share a line, but are never picked out of a table', async () => {
    const { home, store, live } = claudeHome();
    const [a, b] = [store.session({ cwd: '/a' }).id, store.session({ cwd: '/b' }).id];
    store.session({ title: `Redo ${a.slice(0, 8)}` });
    for (const flags of [[], ['--json']]) {
      const { stdout } = await home.cli('list', '--project', 'shop', ...flags);
      assert.equal((await pipedTo(home, stdout, 'delete', '-', '--purge', '--yes')).status, 2);
    }
    assert.equal((await live()).length, 3);
    const deleted = await pipedTo(home, `${a} ${b}`, 'delete', '-', '--yes');
    assert.deepEqual(verdicts(deleted), ['deleted', 'deleted']);
  });

  it('choose nothing when there are none', async () => {
    const { home, store, registry, live, trashed } = claudeHome();
    const [kept, inTrash] = [store.session().id, store.session().id];
    await registry.delete({ select: byId(inTrash) });
    for (const verb of ['delete', 'purge', 'restore']) {
      const { status, outcomes } = await pipedTo(home, '\n', verb, '-', '--yes');
      assert.deepEqual([verb, status, outcomes], [verb, 0, []]);
    }
    assert.deepEqual([await live(), await trashed()], [[kept], [inTrash]]);
    assert.equal((await pipedTo(home, '', 'show', '-')).status, 2);
  });

  it('leave the question to the keyboard', async () => {
    const { home, store, trashed } = claudeHome();
    const piped = [store.session().id, store.session().id].join('\n');
    await onTerminal(home, ['delete', '-'], { piped, typed: 'y\n' });
    assert.equal((await trashed()).length, 2);
  });
});

describe('what the command line shows', () => {
  it('fits 60 columns', async () => {
    const { home, store, registry } = claudeHome();
    const title = 'A long title about the checkout, which goes on and on and on';
    const cwd = '/clients/a-long-name/and-another/shop';
    const [{ id }, other] = [1, 2, 3].map(() => store.session({ title, cwd }));
    const codex = CodexStore.in(home);
    for (const prompt of ['One', 'Two']) codex.thread({ prompt });
    await registry.delete({ select: byId(other.id) });
    const commands = [
      ['list'],
      ['list', '--trash'],
      ['show', id],
      ['search', 'cart'],
      ['storage'],
      ['cleanup'],
      ['doctor'],
      ['delete', '--all', '--dry-run'],
      ['purge', '--all'],
      ['--help'],
      ['delete', '--help'],
    ];
    for (const args of commands) {
      const { shown } = await onTerminal(home, args, { columns: 60, typed: 'n\n' });
      // A path is left for the terminal to break, so that it can be copied.
      const tooLong = shown.split('\n').filter((line) => stringWidth(line) > 60);
      assert.deepEqual(
        [args, tooLong.filter((line) => !/^ *(?:\/|\w:\\)\S+$/.test(line))],
        [args, []],
      );
    }
    const { shown } = await onTerminal(home, ['list'], { columns: 60 });
    assert.match(shown, new RegExp(`${id.slice(0, 8)} +claude-code .* A long title about`));
    store.session({ title: 'Soon swept', at: daysAgo(27) });
    assert.match((await onTerminal(home, ['list'], { columns: 60 })).shown, /\[expires\] Soon/);
  });

  it('masks a key in a title, in text, JSON and questions', async () => {
    const { home, store } = claudeHome();
    const key = githubToken();
    const { id } = store.session({ title: `Use ${key} here`, at: daysAgo(200) });
    const commands = [
      ['list'],
      ['show', id],
      ['search', 'cart'],
      ['storage'],
      ['pin', id, '--dry-run'],
      ['rename', id, 'x', '--dry-run'],
      ['delete', '--all', '--dry-run'],
    ];
    const shown: string[] = [(await home.cli('cleanup', '--json')).stdout];
    for (const args of commands.flatMap((each) => [each, [...each, '--json']]))
      shown.push((await onTerminal(home, args, { columns: 300 })).shown);
    shown.push((await onTerminal(home, ['delete', '--all'], { typed: 'y\n' })).shown);
    for (const each of shown) assert.ok(/Use •+ here/.test(each) && !each.includes(key), each);
  });

  it('shows progress while a change takes long, and clears it', async () => {
    const { home, store, registry } = claudeHome();
    const ids = [store.session().id, store.session().id];
    await registry.delete({ select: byId(...ids) }, YES);
    const lock = new ProcessLock(home.path('.session-registry', 'locks'), home.env);
    for (const args of [['undo'], ['pin', ids[0]], ['delete', ids[1]], ['purge', '--all', '-y']]) {
      const { running } = await lock.hold({ waitMs: 5000 }, async () => {
        const running = onTerminal(home, args);
        await sleep(1500);
        return { running };
      });
      const { raw, shown, status } = await running;
      assert.match(raw, /Working… \d+ s/);
      assert.match(shown, /^(?:Restored|Pinned|Moved to the trash|Purged):/);
      assert.equal(status, 0);
    }
  });
});
