import assert from 'node:assert/strict';
import { lookAtPath } from '../../../src/system/presence';
import { lookForOtherSessionTables } from '../../../src/system/sqlite/session-tables';
import { ProcessSnapshot } from '../../../src/system/processes/snapshot';
import { readSettings } from '../../../src/system/settings';
import { symlink, write } from '../../support/files';
import { newHome } from '../../support/home';
import { withDatabase } from '../../support/sqlite';

describe('a look answers yes, no or unknown', () => {
  it('at a path', async () => {
    const home = newHome();
    write(home.path('folder', 'file'));
    symlink(home.path('unmounted'), home.path('link'), 'junction');
    const answers = {
      'folder/file': 'yes',
      'folder/a/b': 'no',
      link: 'unknown',
      'link/a': 'unknown',
    };
    for (const [name, answer] of Object.entries(answers))
      assert.equal((await lookAtPath(home.path(name))).is, answer, name);
  });

  it('at a process', async () => {
    const { processes, platform } = newHome().env;
    const snapshot = new ProcessSnapshot(processes, platform);
    assert.equal((await snapshot.find(process.pid)).is, 'yes');
    assert.equal((await snapshot.find(process.pid, 0)).is, 'no');
    const all = () => Promise.reject(new Error('ps has failed'));
    assert.deepEqual(await new ProcessSnapshot({ ...processes, all }, platform).find(process.pid), {
      is: 'unknown',
      reason: 'ps has failed',
    });
  });

  it('at settings, which may have comments but no syntax error', () => {
    const file = newHome().path('settings.json');
    assert.equal(readSettings(file).is, 'no');
    write(file, '\uFEFF{ "days": 3, /* Short. */ }');
    assert.deepEqual(readSettings(file), { is: 'yes', value: { days: 3 } });
    write(file, '{ "days": 3 "password": "secret" }');
    assert.deepEqual(readSettings(file), {
      is: 'unknown',
      reason: `${file} cannot be read (it is not valid JSON)`,
    });
  });

  it("at a database's tables", async () => {
    const home = newHome();
    const file = home.path('all.db');
    withDatabase(file, (database) => database.exec('CREATE TABLE notes (session_id)'));
    assert.deepEqual(await lookForOtherSessionTables(file, []), { is: 'yes', value: ['notes'] });
    assert.equal((await lookForOtherSessionTables(file, ['notes'])).is, 'no');
    write(file, 'This is not a database.');
    assert.equal((await lookForOtherSessionTables(file, [])).is, 'unknown');
  });
});
