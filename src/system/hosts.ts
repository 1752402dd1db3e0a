import path from 'node:path';
import { groupBy, unique } from './collections';
import { registryHome, type Environment, type Machine } from './environment';
import { entryAt, exists, filesIn, readJson } from './files';
import { textAt } from './json';
import { writeNote } from './notes';

// Records name their host, as every release reads them. But a Mac's name changes with its network.
// So `hosts/` notes which machine has had which name, and all of a machine's names are its own.

export type Host = Pick<Machine, 'hostname' | 'hostnames'>;

interface Naming {
  machine: string;
  name: string;
  notedAt: number;
}

export function namesOf({ hostname, hostnames }: Host): readonly string[] {
  return hostnames ?? [hostname];
}

export function isThisHost(host: Host, name: unknown): boolean {
  return typeof name === 'string' && namesOf(host).includes(name);
}

/** The same whatever the machine is called today. */
export function firstNameOf(host: Host): string {
  return namesOf(host)[0] ?? host.hostname;
}

/** Notes the present name, if the registry has a home yet, and adds the earlier ones. */
export async function withHostnames(env: Environment): Promise<Environment> {
  return { ...env, hostnames: await ownNames(env).catch(() => undefined) };
}

/** Once records bear our name: another machine may have noted it too, and must not claim them later. */
export async function noteHostname(env: Environment): Promise<void> {
  const machine = await env.identify?.();
  if (machine !== undefined && (await exists(registryHome(env)).catch(() => false)))
    writeNote(env, hostsOf(env), { machine, name: env.hostname });
}

const hostsOf = (machine: Machine): string => path.join(registryHome(machine), 'hosts');

async function ownNames(env: Environment): Promise<string[] | undefined> {
  const { hostname } = env;
  if (!env.identify || !(await exists(registryHome(env)))) return undefined;
  const namings = await namingsIn(hostsOf(env));
  const byMachine = groupBy(namings, ({ machine }) => machine);
  const byName = groupBy(namings, ({ name }) => name);
  // Asking who we are may start a program, and tells nothing while no machine has been renamed.
  if (byName.has(hostname) && byMachine.size === namings.length) return undefined;
  const machine = await env.identify();
  if (machine === undefined) return undefined;
  await noteHostname(env);
  // A name that two machines have had does not say whose record it is.
  const earlier = (byMachine.get(machine) ?? [])
    .filter(({ name }) => name === hostname || byName.get(name)?.length === 1)
    .map(({ name }) => name);
  return unique([...earlier, hostname]);
}

/** Oldest first. Throws for one that cannot be read, which may be another machine's claim to a name. */
async function namingsIn(folder: string): Promise<Naming[]> {
  const namings: Naming[] = [];
  for (const file of await filesIn(folder)) {
    if (!/^[0-9a-f]+\.json$/.test(path.basename(file))) continue;
    const fact = await readJson(file);
    const [machine, name] = [textAt(fact, 'machine'), textAt(fact, 'name')];
    if (!machine || !name) throw new Error(`${file} is damaged`);
    namings.push({ machine, name, notedAt: (await entryAt(file))?.mtimeMs ?? 0 });
  }
  return namings.sort((one, other) => one.notedAt - other.notedAt);
}
