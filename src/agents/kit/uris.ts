import { isWindowsPath } from '../../system/paths';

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

/** A URI of the same scheme and remote that names another folder, spelled as VS Code spells it. */
export function uriWithPath(uri: string, folder: string): string {
  const slashed = isWindowsPath(folder) ? folder.replaceAll('\\', '/') : folder;
  const encoded = slashed
    .replace(/^[a-z]:/i, (drive) => `/${drive.toLowerCase()}`)
    .replace(/[^\w/.~-]/gu, (character) =>
      Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&'),
    );
  const remote = /^(?!file:)[\w+.-]+:\/\/[^/]*/.exec(uri)?.[0];
  // A share's server is the URI's host.
  return (remote ?? (encoded.startsWith('//') ? 'file:' : 'file://')) + encoded;
}
