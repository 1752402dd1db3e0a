import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Remaining } from '../../src/model/result';
import { newHome, type TestHome } from '../support/home';
import { trashOf } from '../support/safety-net';

/** A real agent, set up in a throw-away home against a mock model. */
export interface RealAgent {
  /** Runs a session with the canary in its prompt and tool output, names it, and returns its id. */
  create(canary: string, name: string): Promise<string>;
  /** What the agent's own list shows. */
  ownList(): Promise<string>;
  /** What the model was sent on a resume, or `undefined` if the agent could not resume. */
  resume(id: string): Promise<string | undefined>;
  /** Its own delete. Without one, the session's file or folder is removed as `rm` would. */
  remove?(id: string): Promise<unknown>;
}

/** The three promises and the safety net, with a second session that must not notice. */
export function threePromises(start: (home: TestHome) => Promise<RealAgent>) {
  it('is deleted, restored with its history and name, saved from its own delete, and purged, beside another session', async () => {
    const home = newHome();
    const agent = await start(home);
    const neighbour = await agent.create('CANARY-neighbour', 'The neighbour');
    const id = await agent.create('CANARY-main', 'CANARY-main name');
    const change = async (expected: string, ...args: string[]) => {
      const { outcomes } = await home.json(...args, id);
      assert.equal(outcomes[0].outcome, expected, JSON.stringify(outcomes));
      return outcomes[0];
    };
    const titleOf = async () => (await home.json('show', id)).title;
    const [title, listed] = [await titleOf(), await agent.ownList()];
    assert.match(title, /CANARY-main/);
    assert.match(listed, /CANARY-main/);

    await change('deleted', 'delete');
    assert.doesNotMatch(await agent.ownList(), new RegExp(`CANARY-main|${id}`));
    assert.equal(await agent.resume(id), undefined);
    assert.match((await agent.resume(neighbour)) ?? '', /CANARY-neighbour/);

    await change('restored', 'restore');
    assert.equal(await titleOf(), title);
    assert.equal(
      (await agent.ownList()).includes('CANARY-main name'),
      listed.includes('CANARY-main name'),
    );
    assert.match(await agent.ownList(), /CANARY-main/);
    assert.match((await agent.resume(id)) ?? '', /CANARY-main/);

    assert.equal((await home.json('protect', '--net', 'all')).left, 0);
    if (agent.remove) await agent.remove(id);
    else fs.rmSync((await home.json('show', id)).location, { recursive: true });
    assert.doesNotMatch(await agent.ownList(), /CANARY-main name/);
    assert.deepEqual(await trashOf(home), [[id, 'vanished']]);
    assert.equal((await change('restored', 'restore')).reason, undefined);
    assert.match(await agent.ownList(), /CANARY-main/);
    assert.match((await agent.resume(id)) ?? '', /CANARY-main/);
    await home.cli('protect');
    assert.deepEqual(await trashOf(home), []);

    await change('deleted', 'delete');
    const { remaining }: { remaining: Remaining[] } = await change('purged', 'purge', '--yes');
    const isNamed = (file: string) =>
      remaining.some((place) => file === place.path || file.startsWith(place.path + path.sep));
    // A full-text index shares the start of a word with its neighbours, so look for the end.
    const left = home.traces('ary-main').filter((file) => !file.startsWith(home.path('projects')));
    assert.deepEqual(
      left.filter((file) => !isNamed(file)),
      [],
    );
    assert.match((await agent.resume(neighbour)) ?? '', /CANARY-neighbour/);
  });
}
