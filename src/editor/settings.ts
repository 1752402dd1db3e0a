import * as vscode from 'vscode';
import { CONFIG_KEYS } from '../core/config-keys';
import { notifyError } from './notifications';
import type { Services } from './services';

const SECTION = 'sessionRegistry';

interface EditorSettings {
  confirmDelete: boolean;
  chatTools: 'languageModelTools' | 'mcp' | 'none';
}

export function setting<K extends keyof EditorSettings>(key: K): EditorSettings[K] | undefined {
  return vscode.workspace.getConfiguration(SECTION).get(key);
}

/**
 * Copies a storage setting into `config.json` when the person has changed it, here or while the
 * editor was closed. A setting that they have not touched never overrides what the file says.
 */
export function syncStorageSettings(services: Services): vscode.Disposable {
  const memory = services.extension.globalState;
  let syncing = Promise.resolve();
  const sync = async (): Promise<void> => {
    for (const key of CONFIG_KEYS) {
      const value = vscode.workspace.getConfiguration(SECTION).inspect(key)?.globalValue;
      // One profile's memory is shared by all the remote machines that it opens.
      const slot = `synced ${services.machine.hostname} ${key}`;
      if (JSON.stringify(value) === memory.get(slot)) continue;
      try {
        await services.registry.configure({
          key,
          value: value === undefined ? value : JSON.parse(JSON.stringify(value)),
        });
        await memory.update(slot, JSON.stringify(value));
      } catch (error) {
        notifyError(services, error);
      }
    }
  };
  const request = (): void => void (syncing = syncing.then(sync));
  request();
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(SECTION)) request();
  });
}
