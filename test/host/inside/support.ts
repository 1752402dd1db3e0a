import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Internals } from '../../../src/extension';
import type { Session } from '../../../src/model/result';
import { ClaudeStore } from '../../fixtures/claude-code';

export const home = os.homedir();
export const store = new ClaudeStore(home);
export const extension = vscode.extensions.getExtension<Internals>(
  'session-registry.session-registry',
)!;

export const command = (verb: string, ...args: unknown[]) =>
  vscode.commands.executeCommand(`sessionRegistry.${verb}`, ...args);

export async function rows() {
  const { sessions, trash } = (await extension.activate()).views;
  await sessions.tree.getChildren();
  await command('refresh');
  const below = async ({ tree }: typeof trash) => {
    const groups = await tree.getChildren();
    return (await Promise.all(groups.map((group) => tree.getChildren(group)))).flat() as Session[];
  };
  return { live: await below(sessions), trashed: await below(trash) };
}

/** VS Code refuses to show a modal in a test host, so these tests answer in its place. */
export const modals = {
  shown: [] as { message: string; detail: string; buttons: string[] }[],
  answer: undefined as string | Promise<string> | undefined,
};

export function useCleanHome() {
  const original = vscode.window.showWarningMessage;
  beforeEach(() => {
    Object.assign(modals, { shown: [], answer: undefined });
    vscode.window.showWarningMessage = (async (
      message: string,
      options: vscode.MessageOptions,
      ...buttons: string[]
    ) => {
      if (!options?.modal) return undefined;
      modals.shown.push({ message, detail: options.detail ?? '', buttons });
      return modals.answer;
    }) as never;
  });
  afterEach(() => {
    vscode.window.showWarningMessage = original;
    for (const name of ['.claude', '.session-registry/tombstones', '.session-registry/trash']) {
      fs.rmSync(path.join(home, name), { recursive: true, force: true });
    }
  });
}

export async function withSetting(key: string, value: unknown, work: () => Promise<void>) {
  const update = (to: unknown) =>
    vscode.workspace.getConfiguration('sessionRegistry').update(key, to, true);
  await update(value);
  await work().finally(() => update(undefined));
}
