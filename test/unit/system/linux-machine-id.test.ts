import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { machineId } from '../../../src/system/machine-id';
import { symlink, write } from '../../support/files';
import { newHome } from '../../support/home';
import { needs } from '../../support/needs';

const ETHERNET = { name: 'eth0', bus: 'pci0/0', address: '52:54:00:00:00:07', type: 0 };

/** The id of a machine whose `/etc`, `/proc` and `/sys` are laid out as the kernel does it. */
function idOf({ installed = 'a1b2\n', namespace = 4026531836, cards = [ETHERNET] } = {}) {
  needs('POSIX paths');
  const home = newHome();
  const link = (target: string, name: string) => {
    fs.mkdirSync(path.dirname(home.path(name)), { recursive: true });
    symlink(target, home.path(name));
  };
  write(home.path('etc/machine-id'), installed);
  link(`pid:[${namespace}]`, 'proc/self/ns/pid');
  // The bonding driver puts a plain file among the cards.
  write(home.path('sys/class/net/bonding_masters'));
  for (const { name, bus, address, type } of cards) {
    const card = `sys/devices/${bus}/net/${name}`;
    write(home.path(card, 'address'), `${address}\n`);
    write(home.path(card, 'addr_assign_type'), `${type}\n`);
    if (bus !== 'virtual') link('../..', `${card}/device`);
    link(home.path(card), `sys/class/net/${name}`);
  }
  return machineId(home.envWith({ platform: 'linux' }), {}, home.root);
}

describe("a Linux machine's id", () => {
  it('differs between installations, and between clones of one image', async () => {
    const ids = [
      await idOf(),
      await idOf({ installed: 'c3d4\n' }),
      await idOf({ cards: [{ ...ETHERNET, address: '52:54:00:00:00:08' }] }),
    ];
    for (const id of ids) assert.match(id!, /^[\da-f]{32}$/);
    assert.equal(new Set(ids).size, 3);
  });

  it('stays with a dock, a bridge, a random Wi-Fi address and a renamed card', async () => {
    const cards = [
      { name: 'dock0', bus: 'pci0/1/usb2/2-1', address: '00:00:00:00:00:01', type: 0 },
      { name: 'br0', bus: 'virtual', address: '00:00:00:00:00:02', type: 0 },
      { name: 'wlan0', bus: 'pci0/2', address: '02:00:00:00:00:03', type: 3 },
      { ...ETHERNET, name: 'enp3s0' },
    ];
    assert.equal(await idOf({ cards }), (await idOf()) ?? 'an id');
  });

  it('is unknown in a container, in an image that has none yet, and with no built-in card', async () => {
    assert.deepEqual(
      [
        await idOf({ namespace: 4026532201 }),
        await idOf({ installed: '' }),
        await idOf({ cards: [] }),
      ],
      [undefined, undefined, undefined],
    );
  });
});
