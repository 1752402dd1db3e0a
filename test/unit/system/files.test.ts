import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { removeTree } from '../../../src/system/files';
import { write } from '../../support/files';
import { newHome } from '../../support/home';

describe('removing a folder', () => {
  it('also takes a file that another program adds meanwhile', async () => {
    const home = newHome();
    const first = write(home.path('doomed', 'first'));
    // Deep, so that the removal is still under way when its first file has gone.
    write(home.path('doomed', ...Array<string>(50).fill('d'), 'last'));
    const removing = removeTree(home.path('doomed'));
    while (fs.existsSync(first)) await setImmediate();
    fs.writeFileSync(home.path('doomed', '.DS_Store'), '');
    await removing;
    assert.ok(!fs.existsSync(home.path('doomed')));
  });
});
