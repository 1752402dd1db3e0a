import assert from 'node:assert/strict';
import fs from 'node:fs';
import { EDITOR_FOLDER } from '../support/editor';
import { sharedWindow } from '../support/ui-suite';

describe('the extension, in an untrusted remote window', () => {
  const window = sharedWindow({
    untrusted: true,
    settings: {
      'security.workspace.trust.startupPrompt': 'never',
      'security.workspace.trust.banner': 'never',
    },
  });

  it('deletes, restores and purges by mouse', async () => {
    const { home, store, ui } = window;
    const session = store.fullSession('CANARY-mouse', { title: 'Checkout' });
    const before = home.snapshot(EDITOR_FOLDER, 'tmp', '.cache', '.config', '.local');
    await ui.sessions.clickIcon('Checkout', 'Delete Session');
    await ui.trash.lists(['Checkout']);
    await ui.sessions.shows([]);
    assert.ok(!session.files.some((file) => fs.existsSync(file)));
    await ui.trash.describes('Checkout', /^shop · deleted just now · [\d.]+ KB · Claude Code$/);
    await ui.showsBadge(1);

    await ui.trash.clickIcon('Checkout', 'Restore Session');
    await ui.sessions.shows(['shop', 'Checkout']);
    assert.deepEqual(home.snapshot(EDITOR_FOLDER, 'tmp', '.cache', '.config', '.local'), before);

    await ui.sessions.chooseFromMenu('Checkout', 'Delete Session');
    await ui.trash.chooseFromMenu('Checkout', 'Purge Session…');
    assert.match(
      await ui.answer('Purge'),
      new RegExp(`"Checkout".*${session.id}.*deleted[^]*cannot be undone`),
    );
    await ui.notification('Purged 1 session').waitFor();
    assert.deepEqual(home.traces('CANARY-mouse'), []);
  });
});
