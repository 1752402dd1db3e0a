import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { readJson } from '../../support/files';
import { eventually } from '../../support/wait';
import {
  command,
  extension,
  home,
  modals,
  rows,
  store,
  useCleanHome,
  withSetting,
} from './support';

describe('commands', () => {
  useCleanHome();

  it('registers every command that it contributes, and has scanned no store yet', async () => {
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    const contributed: { command: string }[] = extension.packageJSON.contributes.commands;
    assert.deepEqual(
      contributed.filter((each) => !registered.includes(each.command)),
      [],
    );
    assert.ok(!fs.existsSync(path.join(home, '.session-registry', 'cache')));
  });

  it('deletes and restores the row that it is given, without asking', async () => {
    const { transcript } = store.session();
    store.session();
    await command('delete', (await rows()).live[1]);
    assert.ok(!fs.existsSync(transcript));
    assert.equal(extension.exports.views.trash.view.badge?.value, 1);
    await command('restore', (await rows()).trashed[0]);
    assert.deepEqual([(await rows()).live.length, modals.shown], [2, []]);
  });

  it('acts on the clicked row alone when it is not in the selection', async () => {
    for (let count = 0; count < 3; count++) store.session();
    const [clicked, ...selected] = (await rows()).live;
    await command('delete', clicked, selected);
    assert.deepEqual(
      (await rows()).trashed.map(({ sessionId }) => sessionId),
      [clicked.sessionId],
    );
  });

  it('asks first when confirmDelete is set', async () => {
    const { transcript } = store.session();
    await withSetting(
      'confirmDelete',
      true,
      async () => void (await command('delete', (await rows()).live[0])),
    );
    assert.deepEqual(
      [modals.shown.map(({ buttons }) => buttons), fs.existsSync(transcript)],
      [[['Move to Trash']], true],
    );
  });

  it('puts the safe button first, and purges only on the other', async () => {
    store.session();
    await command('delete', (await rows()).live[0]);
    for (const [answer, left] of [
      [undefined, 1],
      ['Keep', 1],
      ['Purge', 0],
    ] as const) {
      modals.answer = answer;
      await command('emptyTrash');
      assert.equal((await rows()).trashed.length, left);
    }
    assert.deepEqual(modals.shown[0].buttons, ['Keep', 'Purge']);
  });

  it('writes a storage setting to config.json only once it is changed, and uses it', async () => {
    const config = path.join(home, '.session-registry', 'config.json');
    assert.ok(!fs.existsSync(config));
    store.session();
    await withSetting('trashRoot', '~/elsewhere', async () => {
      await eventually(() => assert.deepEqual(readJson(config), { trashRoot: '~/elsewhere' }));
      await command('delete', (await rows()).live[0]);
    });
    assert.equal(fs.readdirSync(path.join(home, 'elsewhere')).length, 1);
    await eventually(() => assert.deepEqual(readJson(config), {}));
  });
});
