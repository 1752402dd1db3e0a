import assert from 'node:assert/strict';
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { ContinueStore, item, toolCall } from '../../fixtures/continue';
import { read, write } from '../../support/files';
import { newHome } from '../../support/home';
import { isReadAndSearched, linesOf, liveAndTrashed, png, SAID } from '../../support/reading';

describe('Continue: listing', () => {
  it('has the stored title or else the first prompt, and a folder from a path or a URI', async () => {
    const home = newHome();
    const store = new ContinueStore(home);
    const folder = home.path('my café');
    store.session('Headless');
    store.session('Typed', { title: 'Named', cwd: pathToFileURL(folder).href });
    store.session('No folder', { title: 'New Session', cwd: '' });
    store.session(`Long ${'word '.repeat(50_000)}`);
    write(store.path('sessions', '._resource-fork.json'), 'metadata');
    const { sessions, warnings } = await home.registry().list();
    assert.deepEqual(warnings, []);
    assert.deepEqual(
      sessions.map(({ title, cwd }) => [title.slice(0, 9), cwd]),
      [
        ['Long word', store.cwd],
        ['No folder', null],
        ['Named', folder],
        ['Headless', store.cwd],
      ],
    );
  });

  it('follows CONTINUE_GLOBAL_DIR, and finds a file that its list lacks', async () => {
    const home = newHome();
    home.variables.CONTINUE_GLOBAL_DIR = home.path('elsewhere');
    const store = new ContinueStore(home, home.path('elsewhere'));
    const { id } = store.session();
    fs.rmSync(store.list);
    assert.deepEqual(
      (await home.registry().list()).sessions.map((each) => each.sessionId),
      [id],
    );
  });
});

describe('Continue: reading', () => {
  isReadAndSearched((home) => {
    const store = new ContinueStore(home);
    store.session();
    const call = toolCall(SAID.toolInput, SAID.toolOutput);
    const { id } = store.save([item('user', SAID.user), call, item('assistant', SAID.assistant)]);
    return { id, lacks: ['aside'] };
  });

  it("gives an extension's images, context, reasoning and summary, and a tool's output once", async () => {
    const home = newHome();
    const image = {
      type: 'imageUrl',
      imageUrl: { url: `data:image/png;base64,${btoa('pixels')}` },
    };
    const { id } = new ContinueStore(home).save([
      item('system', 'Never shown'),
      item('user', [{ type: 'text', text: 'Look' }, image], {
        contextItems: [{ content: 'A file' }],
      }),
      item('thinking', 'Hmm'),
      toolCall('make', 'built', 'call_0'),
      item('tool', 'built', {}, { toolCallId: 'call_0' }),
      // Some providers number the calls of each reply anew.
      toolCall('make test', '', 'call_0'),
      item('tool', 'refused', {}, { toolCallId: 'call_0' }),
      item('assistant', 'Done.', { reasoning: { text: 'So' }, conversationSummary: 'In short' }),
    ]);
    assert.deepEqual(await liveAndTrashed(home, id), {
      lines: [
        'user: Look\n[image]',
        'note: A file',
        'thinking: Hmm',
        'tool-call(Bash): command: make',
        'tool-result(Bash): built',
        'tool-call(Bash): command: make test',
        'tool-result(Bash): refused',
        'thinking: So',
        'assistant: Done.',
        'note: In short',
      ],
      images: [png('pixels')],
    });
  });

  for (const ending of ['\n', '\r\n']) {
    it(`gives the whole messages of a file that is cut short, with ${JSON.stringify(ending)}`, async () => {
      const home = newHome();
      const { id, file } = new ContinueStore(home).session('Still there');
      const text = read(file).replaceAll('\n', ending);
      write(file, text.slice(0, text.indexOf('Done')));
      assert.deepEqual(await linesOf(home, id), [
        'user: Still there',
        'note: [Left out: 1 record that cannot be read.]',
      ]);
    });
  }
});
