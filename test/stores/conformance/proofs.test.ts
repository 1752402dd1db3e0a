import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { formatBytes } from '../../../src/system/text';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { filesBelow, symlink, write } from '../../support/files';
import { newHome } from '../../support/home';
import { pathsBelow } from '../../support/saved-tree';
import { LONG_AGO, SCENES } from '../../support/scenes';
import { forEveryAgent } from '../../support/subjects';

forEveryAgent('what is claimed of a session', ({ build }, agent) => {
  function setUp() {
    const home = newHome();
    const subject = build(home);
    const registry = home.registry();
    const select = byId(subject.id);
    const trash = async () => (await registry.delete({ select }, YES)).outcomes[0].trashedTo!;
    return { home, registry, select, trash, ...subject };
  }

  it('is the same in the dry run, the question and the result', async () => {
    const { registry, select } = setUp();
    const [planned] = (await registry.delete({ select, dryRun: true })).planned!;
    const person = answering('accepted');
    const [outcome] = (await registry.delete({ select, confirmDelete: true }, person)).outcomes;
    const { subagents = [], bytes } = planned;
    assert.deepEqual([outcome.bytes, outcome.deletedAgents], [bytes, subagents]);
    const along = subagents.length > 0 ? ` · with ${subagents.length} subagent` : '';
    assert.ok(person.questions[0].lines[0].includes(` · ${formatBytes(bytes)}${along}`));
    const [inTrash] = (await registry.purge({ select, dryRun: true })).planned!;
    assert.deepEqual([inTrash.bytes, inTrash.subagents ?? []], [bytes, subagents]);
  });

  it('has no second hard link to a live file in the trash, or after a restore', async () => {
    const { home, registry, select, trash } = setUp();
    const linked = () => filesBelow(home.root).filter((file) => fs.lstatSync(file).nlink > 1);
    const before = linked();
    await trash();
    assert.deepEqual(linked(), before);
    await registry.restore(select);
    assert.deepEqual(linked(), before);
  });

  it('is restored whole after Finder and Explorer have looked at its payload', async () => {
    const { home, registry, select, trash, state } = setUp();
    const before = state();
    const payload = await trash();
    const folders = [payload, ...pathsBelow(payload)].filter((at) =>
      fs.lstatSync(at).isDirectory(),
    );
    for (const folder of [...folders, home.path('.session-registry', 'tombstones')])
      for (const name of ['.DS_Store', '._trash.json', 'Thumbs.db', 'desktop.ini'])
        write(path.join(folder, name), 'metadata');
    const { outcomes, warnings } = await registry.restore(select);
    assert.deepEqual(
      [outcomes[0].outcome, outcomes[0].reason, warnings],
      ['restored', undefined, undefined],
    );
    assert.deepEqual([state(), fs.existsSync(payload)], [before, false]);
  });

  it('is never restored in silence when any one file is missing from its payload', async () => {
    const count = filesBelow(await setUp().trash()).length;
    for (let index = 0; index < count; index++) {
      const { registry, select, trash } = setUp();
      const file = filesBelow(await trash()).sort()[index];
      // The store still has what the trash keeps only a copy of.
      if (file.includes(`${path.sep}shared${path.sep}`)) continue;
      fs.rmSync(file);
      assert.ok((await registry.restore(select)).outcomes[0].reason, file);
    }
  });

  it('is found under a moved home, on another host, and its old store is named', async () => {
    const { home, id, canary, trash } = setUp();
    await trash();
    const moved = newHome();
    for (const name of fs.readdirSync(home.root)) {
      fs.rmSync(moved.path(name), { recursive: true, force: true });
      fs.renameSync(home.path(name), moved.path(name));
    }
    const registry = moved.registry({ env: moved.envWith({ hostname: 'new-laptop' }) });
    const [{ outcome, remaining }] = (await registry.purge({ select: byId(id) }, YES)).outcomes;
    assert.equal(outcome, 'purged');
    const former = remaining?.find(({ why }) => why.includes('in another home'));
    assert.ok(former?.path.startsWith(home.root));
    assert.deepEqual([moved.traces(canary), fs.readdirSync(home.root)], [[], []]);
  });

  it('is purged while its store is elsewhere, and the store is named', async () => {
    const { home, registry, id, canary, trash } = setUp();
    await trash();
    const elsewhere = newHome();
    for (const name of fs.readdirSync(home.root).filter((each) => each !== '.session-registry')) {
      fs.rmSync(elsewhere.path(name), { recursive: true, force: true });
      fs.renameSync(home.path(name), elsewhere.path(name));
    }
    const [{ outcome, remaining }] = (await registry.purge({ select: byId(id) }, YES)).outcomes;
    assert.equal(outcome, 'purged');
    assert.ok(remaining?.some(({ why }) => why.includes('deleted from is not there')));
    assert.deepEqual(home.traces(canary), []);
  });

  it('is purged from the stores of its delete, whatever variables are set now', async () => {
    const { home, select, canary, trash } = setUp();
    await trash();
    const elsewhere = newHome();
    const names = new Set<string>();
    const spy = new Proxy({}, { get: (_, name: string) => void names.add(name) });
    for (const create of home.agents) void home.agent(create, { variables: spy }).stores.boundary;
    const variables = Object.fromEntries([...names].map((name) => [name, elsewhere.path(name)]));
    delete variables.SESSION_REGISTRY_HOME;
    const env = home.envWith({ variables, tmpdir: elsewhere.path('tmp') });
    const [outcome] = (await home.registry({ env }).purge({ select }, YES)).outcomes;
    assert.deepEqual([outcome.outcome, outcome.cleanupPending], ['purged', false]);
    assert.deepEqual(home.traces(canary), []);
  });

  it('has a place that no rule knows reported by doctor, and named by the purge', async () => {
    const { home, registry, select, id } = setUp();
    const { stores } = home.agents
      .map((each) => home.agent(each))
      .find((each) => each.id === agent)!;
    const root = (await stores.scanned()).find((place) =>
      fs.statSync(place, { throwIfNoEntry: false })?.isDirectory(),
    )!;
    const notes = async () =>
      (await registry.doctor()).agents.flatMap((each) =>
        each.stores.flatMap((store) => store.notes),
      );
    assert.deepEqual(
      (await notes()).filter((note) => note.includes('named after')),
      [],
    );
    const file = write(path.join(root, '.next-release', 'deep', `of-${id}.bin`), 'unknown');
    assert.ok((await notes()).some((note) => note.startsWith(path.dirname(file))));
    const [{ remaining }] = (await registry.delete({ select, purge: true }, YES)).outcomes;
    assert.ok(remaining?.some((place) => place.path === file) && fs.existsSync(file));
  });

  it('keeps its pin in a bulk action that comes to it alone', async () => {
    const { registry, select } = setUp();
    await registry.pin({ refs: select, pinned: true });
    for (const request of [
      { select, bulk: true },
      { select: { group: select }, purge: true },
    ])
      assert.deepEqual(verdicts(await registry.delete(request, YES)), ['session/pinned']);
  });

  // Nothing outside Pi's transcripts has an id.
  if (agent === 'pi') return;
  it('is not left over while a store that was seen before cannot be read', async () => {
    const home = newHome();
    const { leftover } = Object.values(SCENES[agent])[0](home);
    for (const place of pathsBelow(home.root)) fs.lutimesSync(place, LONG_AGO, LONG_AGO);
    const offered = async () => {
      const { groups, warnings } = await home.registry().suggest();
      const ids = groups.flatMap(({ sessions }) => sessions.map(({ sessionId }) => sessionId));
      return { isOffered: ids.includes(leftover!), warnings: warnings.join() };
    };
    const other = home.path('disk', 'User');
    fs.mkdirSync(other, { recursive: true });
    home.configure({ extraRoots: { [agent]: [other] } });
    await home.registry().list();
    home.configure({});
    assert.deepEqual(await offered(), { isOffered: true, warnings: '' });
    fs.rmSync(home.path('disk'), { recursive: true });
    symlink(home.path('unmounted'), home.path('disk'), 'junction');
    const { isOffered, warnings } = await offered();
    assert.deepEqual([isOffered, warnings.includes(other)], [false, true]);
  });
});
