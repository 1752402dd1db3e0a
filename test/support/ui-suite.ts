import fs from 'node:fs';
import { ClaudeStore } from '../fixtures/claude-code';
import { openWorkbench, type EditorOptions } from './editor';
import { TestHome } from './home';
import type { Workbench } from './workbench';

/**
 * One window for a whole suite, since a start takes seconds. Each test begins with an empty store and
 * trash, and with `projects/shop` open.
 */
export function sharedWindow(options: EditorOptions = {}) {
  const shared = {} as { home: TestHome; store: ClaudeStore; ui: Workbench };

  before(async () => {
    shared.home = new TestHome();
    shared.store = new ClaudeStore(shared.home.root);
    shared.ui = await openWorkbench(shared.home, {
      folder: shared.home.path('projects', 'shop'),
      ...options,
    });
  });

  afterEach(async function () {
    const { home, ui } = shared;
    if (this.currentTest?.state === 'failed')
      await ui.screenshot(`failed ${this.currentTest.title.replace(/\W+/g, ' ')}`);
    for (const name of [
      '.session-registry/marks',
      '.session-registry/config.json',
      '.session-registry/safety',
      '.session-registry/relinks',
      '.claude',
      '.codex',
      '.copilot',
      '.gemini',
      '.local/share/opencode',
      '.session-registry/tombstones',
      '.session-registry/trash',
    ]) {
      // After a failed test, the extension may still be writing there.
      fs.rmSync(home.path(name), { recursive: true, force: true, maxRetries: 10 });
    }
    await ui.runCommand('Notifications: Clear All Notifications');
    await ui.runCommand('View: Close All Editors');
    await ui.sessions.shows([]);
    await ui.trash.shows([]);
  });

  after(() => shared.home.dispose());
  return shared;
}
