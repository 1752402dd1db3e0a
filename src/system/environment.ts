import path from 'node:path';

export type Variables = Readonly<Record<string, string | undefined>>;

/** The machine as plain data, so that it can be handed to a worker thread or made up by a test. */
export interface Machine {
  home: string;
  tmpdir: string;
  variables: Variables;
  platform: NodeJS.Platform;
  hostname: string;
  /** Absent on Windows. */
  uid?: number;
}

export interface Environment extends Machine {
  now(): Date;
}

export function withSystemClock(machine: Machine): Environment {
  return { ...machine, now: () => new Date() };
}

export function expandHome(machine: Machine, value: string): string {
  return /^~(?=$|[\\/])/.test(value) ? path.join(machine.home, value.slice(1)) : value;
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
