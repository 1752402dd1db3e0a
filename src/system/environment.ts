import path from 'node:path';
import type { ProcessTable } from './processes/table';

export type Variables = Readonly<Record<string, string | undefined>>;

/** Where an editor window keeps its state. */
export interface EditorStorage {
  /** The folder named `User`. */
  userFolder: string;
  /** `<User>/workspaceStorage/<hash>`; absent in an empty window. */
  workspaceFolder?: string;
  /** The folder or workspace file that it has open. */
  project?: string;
}

/** The machine as plain data, so that it can be handed to a worker thread or made up by a test. */
export interface Machine {
  home: string;
  tmpdir: string;
  variables: Variables;
  platform: NodeJS.Platform;
  hostname: string;
  /** With the names that it has had before, oldest first. See `withHostnames`. */
  hostnames?: readonly string[];
  /** When the system started, in milliseconds since 1970. */
  bootedAt?: number;
  /** Absent on Windows. */
  uid?: number;
  /** Set when we run inside an editor window. */
  editor?: EditorStorage;
}

/** All that the registry knows of the world besides files. A test hands it one of its own. */
export interface Environment extends Machine {
  now(): Date;
  processes: ProcessTable;
  /** What the machine is known by when its name changes. */
  identify?(): Promise<string | undefined>;
}

export function expandHome(machine: Machine, value: string): string {
  return /^~(?=$|[\\/])/.test(value) ? path.join(machine.home, value.slice(1)) : value;
}

/** A project as a person gives it. Only what looks like a path is resolved: a bare name stays one. */
export function resolveProject(machine: Machine, value: string, here: () => string): string {
  if (!/^(?:\.\.?$|~$)|^(?![a-z]:|\\\\).*[\\/]/i.test(value)) return value;
  const expanded = expandHome(machine, value);
  return path.isAbsolute(expanded) ? path.resolve(expanded) : path.resolve(here(), expanded);
}

/** A path as people write it, with `~` for the home. */
export function abbreviateHome({ home }: Pick<Machine, 'home'>, target: string): string {
  return target === home || target.startsWith(home + path.sep)
    ? `~${target.slice(home.length)}`
    : target;
}

/** The absolute path that a variable names. A blank value counts as unset. */
export function pathFromVariable(machine: Machine, name: string): string | undefined {
  const value = machine.variables[name]?.trim();
  return value ? path.resolve(expandHome(machine, value)) : undefined;
}

export function registryHome(machine: Machine): string {
  const configured = pathFromVariable(machine, 'SESSION_REGISTRY_HOME');
  return configured ?? path.join(machine.home, '.session-registry');
}

/** Where desktop programs keep their settings, on any system. */
export function configHome(machine: Machine): string {
  const { home, platform } = machine;
  if (platform === 'darwin') return path.join(home, 'Library', 'Application Support');
  return platform === 'win32'
    ? (pathFromVariable(machine, 'APPDATA') ?? path.join(home, 'AppData', 'Roaming'))
    : (pathFromVariable(machine, 'XDG_CONFIG_HOME') ?? path.join(home, '.config'));
}

/** Windows only. */
export function localAppData(machine: Machine): string {
  return pathFromVariable(machine, 'LOCALAPPDATA') ?? path.join(machine.home, 'AppData', 'Local');
}

export function xdgDataHome(machine: Machine): string {
  return pathFromVariable(machine, 'XDG_DATA_HOME') ?? path.join(machine.home, '.local', 'share');
}

/** The freedesktop trash in the home. */
export function homeTrash(machine: Machine): string {
  return path.join(xdgDataHome(machine), 'Trash');
}
