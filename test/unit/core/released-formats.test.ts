import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { FORMAT } from '../../../src/core/trash/format';
import { byId, verdicts, YES } from '../../support/answers';
import { filesBelow, read, readJson, write } from '../../support/files';
import { fixtureEnvironment, fixtureState } from '../../support/format-fixture';
import { newHome } from '../../support/home';
import { needs } from '../../support/needs';

function open(format: number) {
  needs('POSIX paths');
  const fixture = path.join(__dirname, '..', '..', 'fixtures', `format-${format}`);
  const expected = readJson(path.join(fixture, 'expected.json'));
  const home = newHome();
  fs.cpSync(path.join(fixture, 'home'), home.root, { recursive: true, verbatimSymlinks: true });
  for (const record of filesBelow(home.path('.session-registry')).filter((file) =>
    /tombstones|trash\.json$/.test(file),
  )) {
    write(record, read(record).replaceAll(`"${expected.home}`, `"${home.root}`));
  }
  const select = byId(
    ...expected.trashed.map(({ deletionId }: { deletionId: string }) => deletionId),
  );
  return {
    home,
    expected,
    select,
    registry: home.registry({ env: fixtureEnvironment(home.root, home.variables) }),
  };
}

for (let format = 1; format <= FORMAT; format++) {
  describe(`what the product stored in format ${format}`, () => {
    it('is listed, and restored to the last byte and row', async () => {
      const { home, expected, select, registry } = open(format);
      const { sessions, warnings } = await registry.list({ state: 'tombstoned' });
      assert.deepEqual(
        [
          sessions.map(({ sessionId, title, deletedAt, deletionId }) => ({
            sessionId,
            title,
            deletedAt,
            deletionId,
          })),
          warnings,
        ],
        [expected.trashed, []],
      );
      assert.deepEqual(verdicts(await registry.restore(select)), ['restored', 'restored']);
      assert.deepEqual(fixtureState(home.root), expected.before);
    });

    it('still pins and names its session', async () => {
      const { sessions } = await open(format).registry.list();
      assert.deepEqual(
        sessions.filter(({ pinned }) => pinned).map(({ agent, title }) => [agent, title]),
        [['copilot-cli', 'Our own label']],
      );
    });

    it('is purged', async () => {
      const { home, select, registry } = open(format);
      assert.deepEqual(verdicts(await registry.purge({ select }, YES)), ['purged', 'purged']);
      assert.deepEqual(
        [home.traces('CANARY-claude'), filesBelow(home.path('.session-registry', 'trash'))],
        [[], []],
      );
    });
  });
}
