import path from 'node:path';
import { readJson } from '../../system/files';
import { textAt } from '../../system/json';

/** The URI of the folder or workspace file that a storage folder belongs to. */
export async function workspaceUri(scope: string): Promise<string | undefined> {
  const record = await readJson(path.join(scope, 'workspace.json')).catch(() => undefined);
  return textAt(record, 'folder') ?? textAt(record, 'workspace') ?? textAt(record, 'configuration');
}

/** The path in a URI, as the machine that holds it spells it. */
export function pathOfUri(uri: string, platform: NodeJS.Platform): string | undefined {
  const [, scheme, host = '', encoded] = /^([\w+.-]+):\/\/([^/]*)(\/[^?#]*)/.exec(uri) ?? [];
  if (!encoded) return undefined;
  const decoded = decode(encoded);
  // A Windows store can be read from elsewhere, as from WSL.
  const isWindows = platform === 'win32' || /^\/[a-z]:/i.test(decoded);
  if (scheme !== 'file' || !isWindows) return decoded;
  return (host ? `//${decode(host)}${decoded}` : decoded.slice(1)).replaceAll('/', '\\');
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
