import assert from 'node:assert/strict';
import fs from 'node:fs';
import { uriWithPath } from '../../../src/agents/kit/uris';
import { ContinueStore } from '../../fixtures/continue';
import { verdicts, YES } from '../../support/answers';
import { read, readJson, write } from '../../support/files';
import { newHome } from '../../support/home';
import { packOf, tampered } from '../../support/moving';

describe('Continue: moving', () => {
  it('spells a folder as VS Code does', () => {
    assert.deepEqual(
      [
        uriWithPath('file:///old', '/home/ann/café (2)+'),
        uriWithPath('file:///old', String.raw`C:\Work\shop`),
        uriWithPath('file:///old', String.raw`\\server\share\shop`),
        uriWithPath('vscode-remote://ssh-remote%2Bbox/old', '/srv/shop'),
      ],
      [
        'file:///home/ann/caf%C3%A9%20%282%29%2B',
        'file:///c%3A/Work/shop',
        'file://server/share/shop',
        'vscode-remote://ssh-remote%2Bbox/srv/shop',
      ],
    );
  });

  it('keeps a URI a URI in the file and the list, and all other bytes, a BOM and CRLF too', async () => {
    const home = newHome();
    const store = new ContinueStore(home);
    const to = home.path('new café');
    fs.mkdirSync(to);
    const [former, next] = [store.cwd, to].map((folder) => uriWithPath('file:///', folder));
    const { file } = store.session('Fix it', { cwd: former, title: 'Größe 🛒' });
    const before = read(write(file, `\ufeff${read(file).replaceAll('\n', '\r\n')}`));
    assert.deepEqual(verdicts(await home.registry().relink({ from: store.cwd, to }, YES)), [
      'relinked',
    ]);
    assert.equal(read(file), before.replace(former, next));
    assert.equal(readJson(store.list)[0].workspaceDirectory, next);
  });

  it('refuses an archive whose transcript would be saved over another session', async () => {
    const [home, other] = [newHome(), newHome()];
    const { id } = new ContinueStore(home).session();
    const file = await tampered(await packOf(home, id), (members) => {
      const transcript = [...members.values()].find(({ content }) =>
        content.includes('"history"'),
      )!;
      transcript.content = String(transcript.content).replace(id, 'x'.repeat(id.length));
    });
    const { outcomes } = await other.registry().unpack({ file });
    assert.match(outcomes[0].reason ?? '', /another session's/);
    assert.ok(!fs.existsSync(other.path('.continue')));
  });
});
