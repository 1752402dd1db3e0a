import assert from 'node:assert/strict';
import fs from 'node:fs';
import MarkdownIt from 'markdown-it';
import { said } from '../../fixtures/claude-turns';
import { byId } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { read, readJson } from '../../support/files';
import { exportsOf } from '../../support/reading';

describe('read and export on the command line', () => {
  it('read prints a session, or its last messages, as text or JSON', async () => {
    const { home, store } = claudeHome();
    const { id } = store.session({ title: 'Cart', fields: { gitBranch: 'coupons' } });
    assert.match(
      (await home.cli('read', id)).stdout,
      /^Cart\nClaude Code · .* · branch coupons · .*\n\n── You · [\d: -]+\nFix the cart\n\n── Agent/,
    );
    const { session, messages } = await home.json('read', id, '--last', '1');
    assert.deepEqual(
      [session.sessionId, session.branch, messages.length, messages[0].role],
      [id, 'coupons', 1, 'assistant'],
    );
    assert.equal((await home.cli('read', id, '--last', '0')).status, 2);
  });

  it('export prints what the editor writes, from the trash too', async () => {
    const { home, store, registry } = claudeHome();
    const { id } = store.session({ fields: { gitBranch: 'coupons' } });
    await registry.delete({ select: byId(id) });
    const { markdown, messages } = await exportsOf(home, id);
    assert.match(markdown, /branch coupons/);
    assert.equal((await home.cli('export', id)).stdout, markdown);
    const { stdout } = await home.cli('export', id, '--format', 'json');
    assert.deepEqual(JSON.parse(stdout).messages, messages);
    assert.match(String(messages[0].at), /^\d{4}-.*Z$/);
  });

  it('export takes several sessions, into one file or a folder, and replaces nothing in a folder', async () => {
    const { home, store } = claudeHome();
    const ids = ['One', 'Two'].map((title) => store.session({ title }).id);
    await home.cli('export', ...ids, '--output', home.path('both.json'));
    assert.deepEqual(
      readJson(home.path('both.json')).sessions.map(
        ({ session }: { session: { title: string } }) => session.title,
      ),
      ['One', 'Two'],
    );
    fs.mkdirSync(home.path('saved'));
    await home.cli('export', ids[0], '--output', home.path('saved'));
    const { files } = await home.json('export', ...ids, '--output', home.path('saved'));
    assert.deepEqual(
      files.map((file: string) => read(file).split('\n')[0]),
      ['# One', '# Two'],
    );
    assert.equal(fs.readdirSync(home.path('saved')).length, 3);
  });

  it('export writes nothing if one of its sessions is not found, or its folder is missing', async () => {
    const { home, store } = claudeHome();
    const { id } = store.session();
    const unknown = await home.cli('export', id, 'no-such-id', '--output', home.path('out.md'));
    assert.match(unknown.stderr, /no-such-id/);
    const astray = await home.cli('export', id, '--output', home.path('missing', 'out.md'));
    assert.match(astray.stderr, /There is no folder/);
    assert.ok(unknown.status !== 0 && astray.status !== 0 && !fs.existsSync(home.path('out.md')));
  });

  it('export keeps every turn’s heading after text that is left open', async () => {
    const { home, store } = claudeHome();
    const open = [
      '```ts\nconst',
      '~~~~\nx',
      '<!-- draft',
      '- item\n  ```\n  x',
      '<script>',
      '<pre>',
    ];
    const { id } = store.session({
      title: 'a *b* <c>',
      records: open.flatMap((text) => [said('assistant', text), said('user', text)]),
    });
    const html = new MarkdownIt({ html: true }).render((await exportsOf(home, id)).markdown);
    assert.equal(html.match(/<h2>(You|Agent)/g)?.length, 2 + 2 * open.length);
    assert.match(html, /^<h1>a \*b\* &lt;c&gt;<\/h1>/);
  });

  it('export has the images as JSON, and marks their place in Markdown', async () => {
    const { home, store } = claudeHome();
    const source = { type: 'base64', media_type: 'image/png', data: 'iVBORw0K' };
    const { id } = store.session({ records: [said('user', [{ type: 'image', source }])] });
    const { messages, markdown } = await exportsOf(home, id);
    assert.deepEqual(messages[2].images, [{ mediaType: 'image/png', data: 'iVBORw0K' }]);
    assert.match(markdown, /Left out: 1 image/);
  });
});
