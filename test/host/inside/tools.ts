import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../../support/wait';
import { modals, rows, store, useCleanHome, withSetting } from './support';

async function invoke(tool: string, input: object, token?: vscode.CancellationToken) {
  const { content } = await vscode.lm.invokeTool(
    `session-registry_${tool}`,
    { input, toolInvocationToken: undefined },
    token,
  );
  return JSON.parse((content[0] as vscode.LanguageModelTextPart).value.split('\n')[1]);
}

const copiesOfATool = () =>
  vscode.lm.tools.map(({ name }) => name).filter((name) => name.endsWith('list_sessions'));

const startServers = () =>
  vscode.commands.executeCommand('workbench.mcp.startServer', '*', { waitForLiveTools: true });

describe('language-model tools', () => {
  useCleanHome();

  it('ask before one delete when confirmDelete is set', async () => {
    const input = { session_id: store.session().id };
    await withSetting('confirmDelete', true, async () =>
      assert.equal((await invoke('delete_session', input)).confirmation, 'cancelled'),
    );
    assert.equal((await invoke('delete_session', input)).outcomes[0].outcome, 'deleted');
    assert.equal(modals.shown.length, 1);
  });

  it('purge nothing once their token is cancelled, whatever the modal then answers', async () => {
    await invoke('delete_session', { session_id: store.session().id });
    const source = new vscode.CancellationTokenSource();
    const late = Promise.withResolvers<string>();
    modals.answer = late.promise;
    const purging = invoke('purge_sessions', {}, source.token).catch(() => undefined);
    await eventually(() => assert.equal(modals.shown.length, 1));
    source.cancel();
    await purging;
    await invoke('list_sessions', {});
    late.resolve('Purge');
    await new Promise((resolve) => setTimeout(resolve, 500));
    assert.equal((await rows()).trashed.length, 1);
  });

  it('take the project "." for the open folder, in either form', async () => {
    const { id } = store.session();
    store.session({ cwd: '/elsewhere' });
    const listsItAlone = (name: RegExp) =>
      eventually(async () => {
        await startServers();
        const { content } = await vscode.lm.invokeTool(
          copiesOfATool().find((each) => name.test(each))!,
          { input: { project_name: '.' }, toolInvocationToken: undefined },
        );
        const text = content.map((part) => (part as vscode.LanguageModelTextPart).value).join();
        assert.match(text, new RegExp(`${id}.*"total":1\\b`));
      });
    await listsItAlone(/^session-registry_/);
    await withSetting('chatTools', 'mcp', () => listsItAlone(/^mcp_/));
  });

  it('can be called in one form only, or in none', async () => {
    // `vscode.lm.tools` also lists contributed tools that are switched off, so call each copy.
    const answers = (name: string) =>
      vscode.lm.invokeTool(name, { input: {}, toolInvocationToken: undefined }).then(
        () => [name],
        () => [],
      );
    const offers = (pattern: RegExp) =>
      eventually(async () => {
        await startServers();
        assert.match((await Promise.all(copiesOfATool().map(answers))).flat().join(), pattern);
      });
    await offers(/^session-registry_list_sessions$/);
    await withSetting('chatTools', 'mcp', () => offers(/^mcp_[\w-]+_list_sessions$/));
    await withSetting('chatTools', 'none', () => offers(/^$/));
  });
});
