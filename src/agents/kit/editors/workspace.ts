import path from 'node:path';
import { readJson } from '../../../system/files';
import { textAt } from '../../../system/json';

/** The URI of the folder or workspace file that a storage folder belongs to. */
export async function workspaceUri(scope: string): Promise<string | undefined> {
  const record = await readJson(path.join(scope, 'workspace.json')).catch(() => undefined);
  return textAt(record, 'folder') ?? textAt(record, 'workspace') ?? textAt(record, 'configuration');
}
