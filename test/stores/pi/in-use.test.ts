import assert from 'node:assert/strict';
import fs from 'node:fs';
import { PI } from '../../../src/agents/pi/activity';
import { PiStore } from '../../fixtures/pi';
import { byId, verdicts, YES } from '../../support/answers';
import { newHome, type TestHome } from '../../support/home';
import { needs } from '../../support/needs';
import { idleProcess, unknownTitles } from '../../support/running';

function twoProjects(home: TestHome) {
  const store = new PiStore(home);
  const [shop, blog] = [store.session('shop'), store.session('blog', { cwd: '/work/blog' })];
  for (const { file, at } of [shop, blog]) fs.utimesSync(file, new Date(at), new Date(at));
  return { cwd: store.cwd, shop, blog };
}

describe('Pi: a session in use', () => {
  it('is unknown while Pi runs in its project, and force ends no process', async () => {
    needs('the working folders of processes');
    const home = newHome();
    const { cwd, shop } = twoProjects(home);
    await idleProcess(home, { cwd, args: ['pi'] });
    assert.deepEqual(await unknownTitles(home), []);
    const pi = await idleProcess(home, { cwd, argv0: 'pi' });
    assert.deepEqual(await unknownTitles(home), ['shop']);
    const remove = async (force: boolean) =>
      verdicts(await home.registry().delete({ select: byId(shop.id), force }, YES));
    assert.deepEqual(await remove(false), ['session/delete-live']);
    assert.deepEqual(await remove(true), ['deleted']);
    assert.ok(pi.isRunning());
  });

  it('is unknown in another project too, once it has been written since Pi began', async () => {
    needs('the working folders of processes');
    const home = newHome();
    const { blog } = twoProjects(home);
    await idleProcess(home, { argv0: 'pi' });
    assert.deepEqual(await unknownTitles(home), []);
    blog.prompt('Opened from the picker');
    assert.deepEqual(await unknownTitles(home), ['blog']);
  });

  it('is not deleted by a command that its own model runs', async () => {
    const home = newHome();
    const { shop } = twoProjects(home);
    home.variables.PI_SESSION_ID = shop.id;
    const { outcomes } = await home.json('delete', shop.id);
    assert.equal(outcomes[0].code, 'session/delete-live');
    assert.match(outcomes[0].reason, /from inside that session/);
    delete home.variables.PI_SESSION_ID;
    assert.deepEqual(verdicts(await home.json('delete', shop.id)), ['deleted']);
  });

  it("tells Pi's command lines from others", () => {
    const pi = [
      'pi',
      'pi-rpc',
      'node /usr/local/bin/pi --session abc',
      '"C:\\Program Files\\nodejs\\node.exe" "C:\\A B\\@earendil-works\\pi-coding-agent\\dist\\cli.js"',
    ];
    const others = ['pip install tea', 'vim /home/pi', 'node /home/pi/server.js', 'ssh pi@kitchen'];
    assert.deepEqual(
      [...pi, ...others].filter((line) => PI.commandLine.test(line)),
      pi,
    );
  });
});
