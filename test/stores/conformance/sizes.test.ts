import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { AGENTS } from '../../../src/agents';
import { sum } from '../../../src/system/collections';
import { isBelow } from '../../../src/system/paths';
import { formatBytes } from '../../../src/system/text';
import { answering, byId } from '../../support/answers';
import { filesBelow, write } from '../../support/files';
import { newHome } from '../../support/home';
import { forEveryAgent, SUBJECTS } from '../../support/subjects';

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
      places.push(...footprint.flatMap((part) => (/owned|blob/.test(part.kind) ? part.path : [])));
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

describe("an extension's store inside its editor's", () => {
  it('counts once', async () => {
    const home = newHome();
    for (const agent of ['vscode-chat', 'roo-code']) SUBJECTS[agent].build(home);
    const otherFiles = async () =>
      (await home.registry().inventory({ withOtherFiles: true })).otherBytes!;
    const before = await otherFiles();
    const [task] = (await home.registry().list({ agent: 'roo-code' })).sessions;
    write(path.resolve(task.location, '..', '..', 'checkpoints', 'pack'), 'x'.repeat(1000));
    assert.deepEqual(await otherFiles(), { ...before, 'roo-code': before['roo-code'] + 1000 });
  });
});
