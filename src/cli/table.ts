import stringWidth from 'string-width';
import { oneLine } from '../system/text';

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => string;
  alignRight?: boolean;
  /** Lets it shrink to this width when the terminal is narrow. */
  shrinkTo?: number;
  /** It is cut at its start, as suits a path. */
  keepsEnd?: boolean;
  /** It is left out where shrinking is not enough. The last of these goes first. */
  isOptional?: boolean;
}

const GAP = '  ';

/** Cells are cut only to fit a terminal: with no `width`, everything is printed. */
export function renderTable<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  width?: number,
): string[] {
  const cells = [
    columns.map((column) => column.heading),
    ...rows.map((row) => columns.map((column) => oneLine(column.cell(row)))),
  ];
  const widths = columns.map((_, index) =>
    cells.reduce((widest, row) => Math.max(widest, stringWidth(row[index] ?? '')), 0),
  );
  let excess =
    widths.reduce((total, each) => total + each + GAP.length, -GAP.length) - (width || Infinity);
  columns.forEach(({ shrinkTo = Infinity }, index) => {
    const cut = Math.max(0, Math.min(excess, (widths[index] ?? 0) - shrinkTo));
    widths[index] = (widths[index] ?? 0) - cut;
    excess -= cut;
  });
  const dropped = excess > 0 && columns.findLast(({ isOptional }) => isOptional);
  if (dropped)
    return renderTable(
      rows,
      columns.filter((column) => column !== dropped),
      width,
    );
  return cells.map((row) =>
    row
      .map((text, index) => fit(text, widths[index] ?? 0, columns[index]))
      .join(GAP)
      .trimEnd(),
  );
}

function fit(
  text: string,
  width: number,
  { alignRight, keepsEnd }: Pick<Column<never>, 'alignRight' | 'keepsEnd'> = {},
): string {
  let shown = text;
  if (stringWidth(text) > width) {
    const characters = keepsEnd ? Array.from(text).slice(-width) : Array.from(text).slice(0, width);
    while (stringWidth(characters.join('')) > width - 1) characters[keepsEnd ? 'shift' : 'pop']();
    shown = keepsEnd ? `…${characters.join('')}` : `${characters.join('')}…`;
  }
  const padding = ' '.repeat(width - stringWidth(shown));
  return alignRight ? padding + shown : shown + padding;
}
