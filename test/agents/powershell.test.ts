// PowerShell 7 for Linux runs our real script. It lacks `Get-CimInstance`, so a function stands in.
import assert from 'node:assert/strict';
import { processTable } from '../../src/system/processes';
import { write } from '../support/files';
import { newHome } from '../support/home';
import { standIn } from '../support/programs';
import { tools } from '../support/tools';

const COMMAND = '"C:\\能登\\claude.exe" -p “it’s 100% Zoë’s 😀”; \\';

if (tools.powershell || process.env.CI) {
  describe('the list of processes, from the real PowerShell', () => {
    for (const [codePage, language] of [
      [437, 'FullLanguage'],
      [932, 'FullLanguage'],
      [65001, 'FullLanguage'],
      [850, 'ConstrainedLanguage'],
    ]) {
      it(`is read the same in code page ${codePage}, in ${language}`, async () => {
        const home = newHome({
          COMMAND,
          POWERSHELL_TELEMETRY_OPTOUT: '1',
          POWERSHELL_UPDATECHECK: 'Off',
        });
        const script = write(
          home.path('run.ps1'),
          `[Text.Encoding]::RegisterProvider([Text.CodePagesEncodingProvider]::Instance)
          [Console]::OutputEncoding = [Text.Encoding]::GetEncoding(${codePage})
          $rows = [pscustomobject]@{ ProcessId = 4; ParentProcessId = 0; Name = 'System' },
            [pscustomobject]@{ ProcessId = ${process.pid}; ParentProcessId = 4; Name = 'claude.exe';
              CommandLine = $env:COMMAND; CreationDate = [datetime]'2026-01-02T03:04:05.678Z' }
          function Get-CimInstance { $rows }
          $ExecutionContext.SessionState.LanguageMode = '${language}'
          Invoke-Expression $env:OURS`,
        );
        standIn(
          home,
          'powershell.exe',
          `OURS="$4" exec "${tools.powershell}" "$1" "$2" -File "${script}"`,
        );
        const all = await processTable({ ...home.env, platform: 'win32' }).all();
        const { commandLine, startedAt } = all.find(({ pid }) => pid === process.pid)!;
        assert.deepEqual([commandLine, startedAt], [COMMAND, Date.UTC(2026, 0, 2, 3, 4, 5, 678)]);
      });
    }
  });
}
