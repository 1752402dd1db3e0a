import * as vscode from 'vscode';

type TerminalVariables = Record<string, string | null>;

/** The variables that the settings give the default terminal profile. */
export function profileVariables(): TerminalVariables {
  const system = { darwin: 'osx', win32: 'windows' }[process.platform as string] ?? 'linux';
  const settings = vscode.workspace.getConfiguration('terminal.integrated');
  const profiles = settings.get<Record<string, { env?: TerminalVariables } | null>>(
    `profiles.${system}`,
  );
  return { ...profiles?.[settings.get<string | null>(`defaultProfile.${system}`) ?? '']?.env };
}
