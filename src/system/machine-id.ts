import path from 'node:path';
import type { Machine } from './environment';
import { exists, namesIn, sha256 } from './files';
import { fs } from './fs';
import { toolVariables } from './processes/posix';
import { run, windowsProgram } from './run';

// Each way includes something of the hardware, since clones of one disk image may share a home.

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
/** The kernel gives this number to the pid namespace of the machine itself. */
const NO_CONTAINER = 'pid:[4026531836]';

/** A digest of what tells this machine from every other. `undefined` where nothing surely does. */
export async function machineId(
  machine: Machine,
  variables = toolVariables(machine.variables),
  root = '/',
): Promise<string | undefined> {
  const marks = await marksOf(machine, variables, root).catch(() => [undefined]);
  return marks.every(Boolean)
    ? sha256(`session-registry ${marks.join(' ')}`).slice(0, 32)
    : undefined;
}

async function marksOf(
  machine: Machine,
  variables: Machine['variables'],
  root: string,
): Promise<(string | undefined)[]> {
  if (machine.platform === 'linux') return linuxMarks(root);
  if (machine.platform === 'win32')
    return Promise.all([
      registryValue(machine, 'HKLM\\SOFTWARE\\Microsoft\\Cryptography', 'MachineGuid'),
      // The firmware's UUID.
      registryValue(machine, 'HKLM\\SYSTEM\\HardwareConfig', 'LastConfig'),
    ]);
  const device = await run('ioreg', ['-rd1', '-c', 'IOPlatformExpertDevice'], { variables });
  return [/"IOPlatformUUID" = "([^"]+)"/.exec(device)?.[1]];
}

async function registryValue(
  machine: Machine,
  key: string,
  name: string,
): Promise<string | undefined> {
  const { variables } = machine;
  const answer = await run(windowsProgram(machine, 'reg.exe'), ['query', key, '/v', name], {
    variables,
  });
  return UUID.exec(answer)?.[0].toLowerCase();
}

/** A container has none: it shows its image's id and, at times, its host's hardware. */
async function linuxMarks(root: string): Promise<(string | undefined)[]> {
  if ((await fs.readlink(path.join(root, 'proc/self/ns/pid'))) !== NO_CONTAINER) return [undefined];
  const read = async (...names: string[]): Promise<string> =>
    (await fs.readFile(path.join(...names), 'utf8')).trim();
  const cards = path.join(root, 'sys/class/net');
  const addresses: string[] = [];
  for (const card of await namesIn(cards)) {
    if (!(await exists(path.join(cards, card, 'device')))) continue;
    const isBuiltIn = !(await fs.realpath(path.join(cards, card))).includes('/usb');
    const isPermanent = (await read(cards, card, 'addr_assign_type')) === '0';
    if (isBuiltIn && isPermanent) addresses.push(await read(cards, card, 'address'));
  }
  return [await read(root, 'etc/machine-id'), addresses.sort()[0]];
}
