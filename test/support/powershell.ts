/** A row of the list of processes, as our script has PowerShell write it. */
export function asPowerShellWrites(row: object) {
  const json = JSON.stringify(row);
  return `${Array.from({ length: json.length }, (_, at) => json.charCodeAt(at))};\r\n`;
}
