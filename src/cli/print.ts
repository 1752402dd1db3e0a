/** Measuring text is slow to load, and `--json` never needs it. */
export const views = (): Promise<typeof import('./views')> => import('./views');

/** Lines as text. On a terminal they are broken between words; in a pipe they stay whole. */
export async function asText(
  lines: readonly string[],
  stream: NodeJS.WriteStream,
): Promise<string> {
  return (await textFitter(stream))(lines);
}

export async function textFitter({
  isTTY,
  columns,
}: NodeJS.WriteStream): Promise<(lines: readonly string[]) => string> {
  const wrap = isTTY && columns > 0 ? (await import('../system/wrap')).wrap : undefined;
  return (lines) =>
    lines
      .flatMap((line) => wrap?.(line, columns) ?? line)
      .map((line) => `${line}\n`)
      .join('');
}
