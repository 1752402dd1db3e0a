export const SERVER_NAME = 'session-registry';

/** A tool's name in `vscode.lm`. */
export function editorToolName(tool: string): string {
  return `${SERVER_NAME}_${tool}`;
}
