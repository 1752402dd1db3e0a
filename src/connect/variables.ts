import fs from 'node:fs';
import path from 'node:path';
import type { Machine } from '../system/environment';
import { readFileSync } from '../system/fs';
import { objectAt, parseJson } from '../system/json';
import { CLIENTS } from './clients';

// Some agents start a server with few of their variables, and it would then look in other stores.
// So the launcher's folder keeps those that lead to a store. They hold only paths.

export function variablesFileIn(folder: string): string {
  return path.join(folder, 'variables.json');
}

export function carriedIn(folder: string): Record<string, string> {
  const file = variablesFileIn(folder);
  const stored = fs.existsSync(file) ? parseJson(readFileSync(file, 'utf8')) : {};
  return Object.fromEntries(
    Object.entries(objectAt(stored)).filter(
      (pair): pair is [string, string] => typeof pair[1] === 'string',
    ),
  );
}

/** For a command line that runs from this folder. A variable that it was given comes first. */
export function withCarriedVariables(machine: Machine, folder: string): Machine {
  // Such a client lacks a variable only if it uses the usual store, which we must not hide from it.
  if (CLIENTS.some(({ marker }) => marker && machine.variables[marker])) return machine;
  return { ...machine, variables: { ...carriedIn(folder), ...machine.variables } };
}
