import path from 'node:path';
import { fromCondaForge, onPath } from './shell';

/** The system's PowerShell 7, or conda-forge's. */
export function installPowerShell(): string | undefined {
  const [own, micromamba] = [onPath('pwsh'), onPath('micromamba')];
  if (own) return own;
  if (micromamba) return path.join(fromCondaForge(micromamba, 'powershell', '7'), 'bin', 'pwsh');
  console.log(
    'There is neither pwsh nor micromamba: the test of the PowerShell script is left out.',
  );
  return undefined;
}
