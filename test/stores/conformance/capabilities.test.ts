import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { AGENTS } from '../../../src/agents';
import { AGENT_MARKS } from '../../../src/editor/sidebar/agent-marks';
import { byId, verdicts, YES } from '../../support/answers';
import { newHome } from '../../support/home';
import { forEveryAgent } from '../../support/subjects';
import { eventually } from '../../support/wait';

forEveryAgent('what it declares', ({ build }, agent) => {
  function setUp() {
    const home = newHome();
    const subject = build(home);
    const { can } = AGENTS.map((each) => home.agent(each)).find(({ id }) => id === agent)!;
    return { home, can, registry: home.registry(), ...subject };
  }

  it('is renamed in its store only if it can be, and keeps the name through the trash', async () => {
    const { can, registry, id, state } = setUp();
    const before = state();
    await registry.rename({ ref: { id }, title: 'A new name' });
    if (!can.rename) assert.deepEqual(state(), before);
    assert.equal((await registry.show({ id })).title, 'A new name');
    await registry.delete({ select: byId(id) });
    assert.deepEqual(verdicts(await registry.restore(byId(id))), ['restored']);
    assert.equal((await registry.show({ id })).title, 'A new name');
  });

  it('tells another window of a rename', async () => {
    const { home, registry, id } = setUp();
    let shown: string[] = [];
    const show = async () => {
      shown = (await other.list({ watch: true })).sessions.map(({ title }) => title);
    };
    let showing = Promise.resolve();
    const other = home.registry({ onChange: () => void (showing = showing.then(show)) });
    await show();
    // So that what the listing itself has stirred up does not pass for the rename.
    await sleep(700);
    await registry.rename({ ref: { id }, title: 'A new name' });
    await eventually(() => assert.ok(shown.includes('A new name')));
    other.dispose();
    await showing;
  });

  it('has a mark in the sidebar that no other agent has', () => {
    const { letters, color } = AGENT_MARKS[agent];
    const alike = Object.entries(AGENT_MARKS).filter(
      ([, mark]) => mark.letters === letters || mark.color === color,
    );
    assert.equal(alike.length, 1);
  });

  it('says how a session is resumed, without changing it', async () => {
    const { registry, id, state } = setUp();
    const before = state();
    const how = await registry.resumption({ id });
    assert.ok(['program', 'resource', 'advice'].some((way) => way in how));
    assert.deepEqual(state(), before);
  });

  it('has shared files and an expiry only with the capability for each', async () => {
    const { can, registry, id } = setUp();
    const { footprint, sweepsAt } = await registry.show({ id });
    assert.equal(
      footprint.some(({ kind }) => kind === 'blob'),
      can.shareFiles !== undefined,
    );
    if (!can.expire) assert.equal(sweepsAt, undefined);
    assert.deepEqual(verdicts(await registry.delete({ select: byId(id), purge: true }, YES)), [
      'purged',
    ]);
  });

  it('takes a request from outside for no session', async () => {
    const { can } = setUp();
    assert.equal(await can.identifyCaller?.({ meta: {} }, [process.pid]), undefined);
  });
});
