import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeStore } from '../fixtures/claude-code';
import { claudeHome } from '../support/claude';
import { filesBelow } from '../support/files';
import { canMount, mountVolume } from '../support/volumes';

// Never `trash-empty` here: it would empty the trashes of this machine's other volumes too.

if (process.platform === 'linux') {
  describe('the real trash-cli', () => {
    it('lists our entry, and its Restore brings the session back', async () => {
      const { home, store } = claudeHome();
      home.variables.SESSION_REGISTRY_HOME = home.path('.session-registry', 'a b%é');
      fs.mkdirSync(home.variables.SESSION_REGISTRY_HOME, { recursive: true });
      fs.writeFileSync(
        path.join(home.variables.SESSION_REGISTRY_HOME, 'config.json'),
        '{ "trash": "system" }',
      );
      const { id } = store.fullSession('CANARY');
      const before = home.snapshot();
      const [{ trashedTo }] = (await home.json('delete', id)).outcomes;
      assert.equal(path.dirname(trashedTo), home.path('.local', 'share', 'Trash', 'files'));
      assert.match(
        (await home.run('trash-list', [])).stdout,
        new RegExp(
          `\\d{4}-\\d\\d-\\d\\d [\\d:]{8} ${home.root}/.session-registry/a b%é/returned/${id}-`,
        ),
      );
      // It offers only what came from below its working directory, which is this home.
      assert.equal((await home.run('sh', ['-c', 'echo 0 | trash-restore'])).status, 0);
      assert.equal((await home.json('list')).total, 1);
      assert.deepEqual([home.snapshot(), filesBelow(home.path('.local'))], [before, []]);
    });

    for (const sticky of canMount ? [true, false] : []) {
      it(`lists our entry in a top directory’s ${sticky ? 'sticky .Trash' : 'own trash, when .Trash is not sticky'}`, async () => {
        const { home } = claudeHome();
        const top = home.path('volume');
        mountVolume(home, top);
        fs.mkdirSync(`${top}/.Trash`);
        fs.chmodSync(`${top}/.Trash`, sticky ? 0o1777 : 0o777);
        home.configure({ trash: 'system', extraRoots: { 'claude-code': [`${top}/claude`] } });
        const { id } = new ClaudeStore(home.root, `${top}/claude`).session();
        const [{ trashedTo }] = (await home.json('delete', id)).outcomes;
        assert.equal(
          path.dirname(trashedTo),
          sticky ? `${top}/.Trash/0/files` : `${top}/.Trash-0/files`,
        );
        assert.ok((await home.run('trash-list', [])).stdout.includes(id));
      });
    }
  });
}
