import assert from 'node:assert/strict';
import { GEMINI } from '../../../src/agents/gemini-cli/activity';
import { processesIn } from '../../../src/agents/kit/programs';
import type { ProgramInFolder } from '../../../src/system/processes/snapshot';
import { GeminiProject } from '../../fixtures/gemini-cli';
import { byId, verdicts, YES } from '../../support/answers';
import { newHome } from '../../support/home';
import { needs } from '../../support/needs';
import { idleProcess, unknownTitles } from '../../support/running';

describe('Gemini CLI: a session in use', () => {
  it('is unknown while Gemini runs in its project, and force ends no process', async () => {
    needs('the working folders of processes');
    const home = newHome();
    const shop = new GeminiProject(home.root);
    const { id } = shop.session({ prompt: 'shop' });
    new GeminiProject(home.root, { slug: 'blog' }).session({ prompt: 'blog' });
    await idleProcess(home, { cwd: shop.cwd, args: ['gemini'] });
    assert.deepEqual(await unknownTitles(home), []);
    const gemini = await idleProcess(home, { cwd: shop.cwd, argv0: 'gemini' });
    assert.deepEqual(await unknownTitles(home), ['shop']);
    const remove = async (force: boolean) =>
      verdicts(await home.registry().delete({ select: byId(id), force }, YES));
    assert.deepEqual(await remove(false), ['session/delete-live']);
    assert.deepEqual(await remove(true), ['deleted']);
    assert.ok(gemini.isRunning());
  });

  it('is found by its hash in an old folder, and in any project over ACP', async () => {
    needs('the working folders of processes');
    const home = newHome();
    const [shop] = ['shop', 'blog'].map((slug) => {
      const project = new GeminiProject(home.root, { slug });
      project.session({ prompt: slug, old: true });
      return project;
    });
    await idleProcess(home, { cwd: shop.cwd, argv0: 'gemini' });
    assert.deepEqual(await unknownTitles(home), ['shop']);
    await idleProcess(home, { argv0: 'gemini', args: ['--acp'] });
    assert.deepEqual(await unknownTitles(home), ['blog', 'shop']);
  });

  it('may be in a process whose working directory cannot be read', () => {
    const processes = [undefined, 'C:\\Shop', '/other'].map((cwd) => ({ cwd }) as ProgramInFolder);
    assert.deepEqual(processesIn(processes, 'c:\\shop'), processes.slice(0, 2));
  });

  it("tells Gemini's command lines from others", () => {
    const gemini = [
      'node /usr/local/bin/gemini',
      '/usr/bin/node --max-old-space-size=4096 /x/node_modules/.bin/gemini -r latest',
      '/Users/A B/.nvm/bin/node --no-warnings=DEP0040 /Users/A B/.nvm/bin/gemini',
      '"C:\\Program Files\\nodejs\\node.exe"  "C:\\A B\\@google\\gemini-cli\\bundle\\gemini.js"',
      '"node"  "C:\\npm\\node_modules\\@google\\gemini-cli\\dist\\index.js" --yolo',
      '/opt/bin/gemini -p hello',
    ];
    const others = [
      'vim /tmp/gemini',
      'node /x/cli.js list --agent gemini-cli --project /home/dev/gemini',
      'node /home/dev/gemini/server.js',
      '/usr/bin/grep -r node /home/dev/gemini',
    ];
    assert.deepEqual(
      [...gemini, ...others].filter((line) => GEMINI.commandLine.test(line)),
      gemini,
    );
  });
});
