import assert from 'node:assert/strict';
import fs from 'node:fs';
import { AGENTS } from '../../../src/agents';
import { sum } from '../../../src/system/collections';
import { isBelow } from '../../../src/system/paths';
import { formatBytes } from '../../../src/system/text';
import { answering, byId } from '../../support/answers';
import { filesBelow } from '../../support/files';
import { newHome } from '../../support/home';
import { forEveryAgent } from '../../support/subjects';

forEveryAgent('sizes', ({ build }, agent) => {
  it('gives a session one size, from its row to the Trash', async () => {
    const home = newHome();
    const { id } = build(home);
    const registry = home.registry();
    const isIt = ({ sessionId }: { sessionId: string }) => sessionId === id;
    const [measured] = await registry.measure((await registry.list()).sessions.filter(isIt));
    const sizes = {
      reader: (await registry.show({ id })).totalBytes,
      storage: (await registry.inventory()).live.find(isIt)!.bytes,
    };
    const person = answering('accepted');
    await registry.delete({ select: byId(id), confirmDelete: true }, person);
    const trash = (await registry.list({ state: 'tombstoned' })).sessions[0].bytes;
    assert.deepEqual({ ...sizes, trash }, { reader: measured, storage: measured, trash: measured });
    assert.ok(person.questions[0].lines[0].includes(formatBytes(trash)));
  });

  it("accounts for each byte of its folders and of its sessions' files elsewhere, once", async () => {
    const home = newHome();
    build(home);
    const registry = home.registry();
    const { live, leftovers, otherBytes } = await registry.inventory({ withOtherFiles: true });
    const places = AGENTS.map((each) => home.agent(each)).find(({ id }) => id === agent)!.stores
      .folders;
    for (const { sessionId: id } of live) {
      const { footprint } = await registry.show({ id });
      places.push(...footprint.flatMap(({ kind, path }) => (/owned|blob/.test(kind) ? path : [])));
    }
    const files = filesBelow(home.root).filter((file) =>
      places.some((place) => file === place || isBelow(place, file)),
    );
    assert.equal(
      sum([...[...live, ...leftovers].map(({ bytes }) => bytes), ...Object.values(otherBytes!)]),
      sum(files.map((file) => fs.lstatSync(file).size)),
    );
  });
});
