import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { version } from '../../../package.json';
import { FORMAT } from '../../../src/core/trash/format';
import { byId, verdicts, YES } from '../../support/answers';
import { filesBelow, read, readJson, write } from '../../support/files';
import { fixtureEnvironment, fixtureState } from '../../support/format-fixture';
import { newHome } from '../../support/home';
import { needs } from '../../support/needs';

const FIXTURES = path.join(__dirname, '..', '..', 'fixtures');
const RELEASED = fs.readdirSync(FIXTURES).filter((name) => /^format-\d/.test(name));

function open(name: string) {
  needs('POSIX paths');
  const fixture = path.join(FIXTURES, name);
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

describe('this release', () => {
  it('has a fixture of what it stores', () => {
    assert.ok(RELEASED.includes(`format-${FORMAT}-release-${version}`), RELEASED.join());
  });
});

for (const format of RELEASED) {
  describe(`what the product stored in ${format}`, () => {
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
        sessions
          .filter(({ pinned, agent }) => pinned && agent === 'copilot-cli')
          .map(({ title }) => title),
        ['Our own label'],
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

    // Release 0.1.0 had neither safety copies nor archives.
    if (format === 'format-1') return;

    it('brings back from its safety copy a session that its agent has erased', async () => {
      const { home, expected, registry } = open(format);
      const transcript = home.path(expected.guarded.transcript);
      const before = read(transcript);
      fs.rmSync(transcript);
      assert.equal((await registry.noticeLosses()).length, 1);
      assert.deepEqual(verdicts(await registry.restore(byId(expected.guarded.id))), ['restored']);
      assert.equal(read(transcript), before);
    });

    it('has its archive unpacked in an empty home', async () => {
      const { expected } = open(format);
      const registry = newHome().registry();
      await registry.unpack({ file: path.join(FIXTURES, format, 'sessions.tar.gz') }, YES);
      const titlesOf = (sessions: { title: string }[]) => sessions.map(({ title }) => title).sort();
      assert.deepEqual(
        titlesOf(
          (await registry.list()).sessions.filter(({ parentSessionId }) => !parentSessionId),
        ),
        titlesOf(expected.trashed),
      );
    });
  });
}
