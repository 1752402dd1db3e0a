import path from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { PROJECT } from './shell';

/** Desktop VS Code's executable, or `undefined` where it cannot be shown or downloaded. */
export async function downloadDesktop(): Promise<string | undefined> {
  const wanted = process.env.TEST_EDITOR;
  const hasDisplay = process.platform !== 'linux' || Boolean(process.env.DISPLAY);
  if (wanted === 'code-server' || (!hasDisplay && wanted !== 'desktop')) return undefined;
  try {
    return await downloadAndUnzipVSCode({ cachePath: path.join(PROJECT, '.tools', 'vscode') });
  } catch (error) {
    if (wanted === 'desktop') throw error;
    console.log(`Desktop VS Code cannot be downloaded, so code-server takes its place: ${error}`);
    return undefined;
  }
}
