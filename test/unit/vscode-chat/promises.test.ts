import { VsCodeStore } from '../../fixtures/vscode-chat';
import { keepsThePromises } from '../../support/promises';
import { snapshotWithRows } from '../../support/sqlite';

describe('VS Code Chat: a chat', () => {
  keepsThePromises((home) => {
    const workspace = new VsCodeStore(home.root).workspace();
    workspace.chat('CANARY-other');
    const { id } = workspace.fullChat('CANARY-gone');
    workspace.store.rows(workspace.chat().id, 'CANARY-other');
    return { id, canary: 'CANARY-gone', state: () => snapshotWithRows(home) };
  });
});
