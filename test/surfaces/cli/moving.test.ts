import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ClaudeStore } from '../../fixtures/claude-code';
import { newHome } from '../../support/home';
import { liveIn, packOf } from '../../support/moving';
import { onTerminal } from './terminal';

describe('moving sessions on the command line', () => {
  function setUp() {
    const home = newHome();
    const to = home.path('a=b');
    fs.mkdirSync(to);
    return { home, to, ...new ClaudeStore(home.root).session() };
  }

  it('relinks only after a yes, and undoes that', async () => {
    const { home, cwd, to } = setUp();
    const cwdNow = async () => (await liveIn(home))[0].cwd;
    const dry = await home.cli('relink', 'shop', 'a=b', '--dry-run');
    assert.ok(dry.stdout.includes(`to ${to}`), dry.stdout + dry.stderr);
    const unasked = await home.json('relink', cwd, to);
    assert.deepEqual(
      [unasked.status, unasked.confirmation, await cwdNow()],
      [1, 'unavailable', cwd],
    );
    const { status, shown } = await onTerminal(home, ['relink', '~/projects/shop', to], {
      typed: 'y\n',
    });
    assert.match(shown, /Relink 1 session[^]*Relinked: "Fix the cart"/);
    assert.deepEqual([status, await cwdNow()], [0, to]);
    assert.deepEqual([(await home.cli('undo')).status, await cwdNow()], [0, cwd]);
  });

  it('packs, and unpacks by a map', async () => {
    const [{ home, id, cwd }, other] = [setUp(), setUp()];
    assert.equal((await home.cli('pack', id)).status, 2);
    const packed = await home.cli('pack', id.slice(0, 8), '--output', '~/a.tar.gz');
    assert.match(packed.stdout + packed.stderr, /Packed: "Fix the cart"[^]*Wrote .*a\.tar\.gz/);
    const unpack = (...args: string[]) => other.home.json('unpack', home.path('a.tar.gz'), ...args);
    assert.equal((await unpack('--map', cwd)).status, 2);
    assert.equal((await unpack('--map', `${cwd}=~/typo`)).status, 2);
    const { status, outcomes } = await unpack('--map', `${cwd}=${other.to}`);
    assert.deepEqual([status, outcomes[0].outcome, outcomes[0].movedTo], [0, 'unpacked', other.to]);
  });

  it('asks on a terminal where a missing project is, until that is a folder', async () => {
    const [{ home, id }, other] = [setUp(), setUp()];
    const folders = ['~/typo\n', '~/a=b\n'];
    const { shown } = await onTerminal(other.home, ['unpack', await packOf(home, id)], {
      folders,
      columns: 200,
    });
    assert.match(shown, /Where is .*shop now\?[^]*There is no folder[^]*Unpacked/);
    assert.equal((await other.home.registry().show({ id })).cwd, other.to);
  });
});
