import assert from 'node:assert/strict';
import fs from 'node:fs';
import { filesBelow } from '../../support/files';
import { CLI, newHome } from '../../support/home';

describe("the command line's compiled code", () => {
  it('is kept in the registry, but does not make one', async () => {
    const home = newHome();
    const start = () =>
      home.run(process.execPath, [CLI, '--version'], { env: { NODE_COMPILE_CACHE: undefined } });
    await start();
    assert.ok(!fs.existsSync(home.path('.session-registry')));
    home.configure({});
    const { stdout } = await start();
    assert.notDeepEqual(filesBelow(home.path('.session-registry', 'code-cache')), []);
    assert.equal((await start()).stdout, stdout);
  });
});
