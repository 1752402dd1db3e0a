import * as vscode from 'vscode';
import { CONFIG_KEYS, type ConfigKey, type SafetyNet } from '../core/config-keys';
import { messageOf } from '../system/errors';
import { firstNameOf, withHostnames } from '../system/hosts';
import { notify, notifyError } from './notifications';
import type { Services } from './services';

const SECTION = 'sessionRegistry';

interface EditorSettings {
  confirmDelete: boolean;
  chatTools: 'languageModelTools' | 'mcp' | 'none';
  retentionDays: number;
  safetyNet: SafetyNet;
  trashReminderMB: number;
}

export function setting<K extends keyof EditorSettings>(key: K): EditorSettings[K] | undefined {
  return vscode.workspace.getConfiguration(SECTION).get(key);
}

export async function changeSetting<K extends keyof EditorSettings>(
  key: K,
  value: EditorSettings[K] | undefined,
): Promise<void> {
  await vscode.workspace
    .getConfiguration(SECTION)
    .update(key, value, vscode.ConfigurationTarget.Global);
}

/**
 * Copies a storage setting into `config.json` when the person has changed it, here or while the
 * editor was closed. A setting that they have not touched never overrides what the file says.
 */
export function syncStorageSettings(
  services: Services,
  afterChange: Partial<Record<ConfigKey, () => Promise<void>>>,
): vscode.Disposable {
  const memory = services.extension.globalState;
  const seen = new Map<ConfigKey, string | undefined>();
  let syncing = Promise.resolve();
  const sync = async (): Promise<void> => {
    const host = firstNameOf(await withHostnames(services.machine));
    for (const key of CONFIG_KEYS) {
      const value = vscode.workspace.getConfiguration(SECTION).inspect(key)?.globalValue;
      // One profile's memory is shared by all the remote machines that it opens.
      const slot = `synced ${host} ${key}`;
      const text = JSON.stringify(value) as string | undefined;
      // Another window may have been first to copy it.
      const changedHere = seen.has(key) && seen.get(key) !== text;
      seen.set(key, text);
      if (text === memory.get(slot) && !changedHere) continue;
      try {
        await services.registry.configure({ key, value: text && JSON.parse(text) });
        await memory.update(slot, text);
      } catch (error) {
        notify(
          services,
          'Error',
          `The setting ${SECTION}.${key} has no effect. ${messageOf(error)}`,
        );
        continue;
      }
      await afterChange[key]?.().catch((error: unknown) => notifyError(services, error));
    }
  };
  const request = (): void => void (syncing = syncing.then(sync));
  request();
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(SECTION)) request();
  });
}
