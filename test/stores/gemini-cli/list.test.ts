import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { GeminiProject, message, START } from '../../fixtures/gemini-cli';
import { verdicts, YES } from '../../support/answers';
import { append, filesBelow, read, symlink, write } from '../../support/files';
import { newHome, type TestHome } from '../../support/home';

const listed = async (home: TestHome) => (await home.registry().list()).sessions;
const titles = async (home: TestHome) => (await listed(home)).map(({ title }) => title).sort();

describe('Gemini CLI: the list', () => {
  it('has one session for all its copies, described by the one that Gemini resumes', async () => {
    const home = newHome();
    const project = new GeminiProject(home.root);
    const { id, file } = project.fullSession('Summary');
    assert.deepEqual(
      (await listed(home)).map((each) => [each.sessionId, each.title, each.cwd, each.location]),
      [[id, 'Summary', project.cwd, file]],
    );
  });

  it('keeps apart one id in two projects, and two ids that start alike', async () => {
    const home = newHome();
    const shop = new GeminiProject(home.root);
    const { id, file } = shop.session({ prompt: 'one' });
    new GeminiProject(home.root, { slug: 'blog' }).session({ id, prompt: 'two' });
    shop.session({ id: `${id.slice(0, 8)}-other`, prompt: 'three', document: true });
    assert.deepEqual(await titles(home), ['one', 'three', 'two']);
    const { outcomes } = await home.registry().delete({ select: [{ id, project: shop.cwd }] });
    assert.deepEqual([outcomes[0].files, fs.existsSync(file)], [1, false]);
    assert.deepEqual(await titles(home), ['three', 'two']);
  });

  it('joins the old folder by the recorded hash when the path is spelled otherwise', async () => {
    const home = newHome();
    const project = new GeminiProject(home.root);
    project.session({ id: project.session({ old: true, document: true }).id });
    write(project.path('.project_root'), 'c:\\users\\dev\\shop');
    assert.equal((await listed(home)).length, 1);
  });

  it('finds the project of a folder with no marker in projects.json', async () => {
    const home = newHome();
    const [shop, blog] = ['shop', 'blog'].map((slug) => new GeminiProject(home.root, { slug }));
    shop.session({ old: true, document: true });
    blog.session();
    fs.rmSync(blog.path('.project_root'));
    const cwds = async () => (await listed(home)).map(({ cwd }) => cwd).sort();
    assert.deepEqual(await cwds(), [null, null]);
    write(home.path('.gemini', 'projects.json'), {
      projects: { [shop.cwd]: 'shop', [blog.cwd]: 'blog' },
    });
    assert.deepEqual(await cwds(), [blog.cwd, shop.cwd]);
  });

  it('reads both ends of a large transcript, and a summary that a resume has buried', async () => {
    const home = newHome();
    const project = new GeminiProject(home.root);
    const later = START + 5000;
    const bulk = (count: number) =>
      Array.from({ length: count }, () => message('gemini', 'x'.repeat(10_000), later));
    project.session({ document: true, messages: bulk(200), prompt: 'Old prompt' });
    project.session({ document: true, messages: bulk(200), summary: 'Old summary' });
    project.session({ messages: bulk(200), prompt: 'New prompt' });
    append(project.session({ messages: bulk(200), summary: 'New summary' }).file, bulk(20));
    assert.deepEqual(await titles(home), [
      'New prompt',
      'New summary',
      'Old prompt',
      'Old summary',
    ]);
    for (const { updatedAt, sessionId } of await listed(home))
      assert.deepEqual([Date.parse(updatedAt), sessionId.length], [later, 36]);
  });

  it('lists and deletes torn, empty, binary and CRLF transcripts', async () => {
    const home = newHome();
    const project = new GeminiProject(home.root);
    const change = ({ file }: { file: string }, edit: (text: string) => string) =>
      write(file, edit(read(file)));
    change(project.session({ prompt: 'crlf' }), (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`);
    change(project.session({ prompt: 'torn' }), (text) => text.slice(0, -20));
    change(project.session({ prompt: 'torn old', document: true }), (text) => text.slice(0, -20));
    write(project.path('chats', 'session-2026-01-05T10-00-aaaaaaaa.jsonl'));
    write(project.path('chats', 'session-2026-01-05T10-00-bbbbbbbb.json'), Buffer.of(0, 255, 10));
    const untitled = 'Untitled session';
    assert.deepEqual(await titles(home), [untitled, untitled, 'crlf', 'torn', 'torn old']);
    assert.match(JSON.stringify(await home.registry().doctor()), /2 transcripts without a known/);
    const select = (await listed(home)).map(({ sessionId }) => ({ id: sessionId }));
    const result = await home.registry().delete({ select }, YES);
    assert.deepEqual(verdicts(result), Array(5).fill('deleted'));
    assert.deepEqual(filesBelow(project.path('chats')), []);
  });

  it('honours GEMINI_CLI_HOME, extra roots and the macOS sandbox', async () => {
    const home = newHome();
    const add = (prompt: string, ...names: string[]) =>
      new GeminiProject(home.root, { store: home.path(...names) }).session({ prompt });
    add('default', '.gemini');
    add('moved', 'elsewhere', '.gemini');
    add('sandboxed', 'elsewhere', '.cache', '.gemini');
    add('extra', 'backup');
    home.variables.GEMINI_CLI_HOME = home.path('elsewhere');
    home.configure({ extraRoots: { 'gemini-cli': [home.path('backup')] } });
    const on = async (platform: NodeJS.Platform) => {
      const { sessions } = await home.registry({ env: home.envWith({ platform }) }).list();
      return sessions.map(({ title }) => title).sort();
    };
    assert.deepEqual(await on('linux'), ['extra', 'moved']);
    assert.deepEqual(await on('darwin'), ['extra', 'moved', 'sandboxed']);
  });

  it('warns of a project folder that is a link out of the store', async () => {
    const home = newHome();
    const project = new GeminiProject(home.root);
    project.session();
    write(home.path('outside', 'chats', 'session-2026-01-05T10-00-aaaaaaaa.jsonl'));
    symlink(home.path('outside'), path.join(project.store, 'tmp', 'link'), 'junction');
    const { total, warnings } = await home.registry().list();
    assert.equal(total, 1);
    assert.match(warnings.join(), /link out of the store/);
  });
});
