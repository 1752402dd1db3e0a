import assert from 'node:assert/strict';
import path from 'node:path';
import { CopilotStore } from '../../fixtures/copilot-cli';
import { GeminiProject } from '../../fixtures/gemini-cli';
import { PiStore } from '../../fixtures/pi';
import { byId } from '../../support/answers';
import { read, write } from '../../support/files';
import { newHome } from '../../support/home';

function setUp() {
  const home = newHome();
  const [copilot, pi] = [new CopilotStore(home.root), new PiStore(home)];
  const [made, registry] = [copilot.session({ prompt: 'Fix the cart' }), home.registry()];
  const exportTo = (file: string) =>
    registry.export({ refs: [{ id: made.id }], format: 'markdown', to: file });
  return { home, copilot, pi, made, registry, exportTo };
}

describe('the place of an export', () => {
  it('may be in the temp folder, in which agents keep files too', async () => {
    const { home, copilot, pi, made, exportTo } = setUp();
    copilot.toolOutput(made, 'Output');
    pi.fullSession('Other');
    const earlier = write(home.path('tmp', 'exports', 'cart.md'), 'An earlier export');
    for (const file of [home.path('tmp', 'cart.md'), earlier]) {
      await exportTo(file);
      assert.match(read(file), /Fix the cart/);
    }
  });

  it("is never a session's file there, whether the session is live or in the trash", async () => {
    const { copilot, pi, made, registry, exportTo } = setUp();
    const trashed = pi.fullSession('Other');
    await registry.delete({ select: byId(trashed.id) });
    for (const file of [copilot.toolOutput(made, 'Output'), ...trashed.tempFiles]) {
      const before = read(file);
      await assert.rejects(exportTo(file), /may belong to a session of/);
      assert.equal(read(file), before);
    }
  });

  it('is never in a store, however its path is spelled', async () => {
    const { home, made, exportTo } = setUp();
    const settings = write(path.join(new GeminiProject(home.root).store, 'settings.json'), {});
    const roundabout = [home.path('tmp'), '..', path.relative(home.root, made.events)];
    for (const file of [settings, roundabout.join(path.sep), path.relative('.', made.events)])
      await assert.rejects(exportTo(file), /is in the store of/);
  });
});
