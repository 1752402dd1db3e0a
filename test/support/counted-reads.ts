import { replacing } from './failing-reads';

const fs = process.getBuiltinModule('node:fs');
const sqlite = process.getBuiltinModule('node:sqlite');

/** How often each file is opened while `work` runs, and the rows that SQLite hands out, as text. */
export async function countReads(work: () => Promise<unknown>) {
  const [opened, rows] = [new Map<unknown, number>(), [] as string[]];
  const { replace, undo } = replacing();
  // Node's `readFileSync` may call `openSync`.
  let isInside = false;
  const counted = (original: (...args: unknown[]) => unknown) =>
    function (...args: unknown[]) {
      if (isInside) return original(...args);
      opened.set(args[0], (opened.get(args[0]) ?? 0) + 1);
      isInside = true;
      try {
        return original(...args);
      } finally {
        isInside = false;
      }
    };
  for (const name of ['open', 'readFile']) {
    replace(fs, `${name}Sync`, counted);
    replace(fs.promises, name, counted);
  }
  const note = (row: unknown) => {
    const cells = Object.values(row as object);
    rows.push(cells.map((cell) => (cell instanceof Uint8Array ? Buffer.from(cell) : cell)).join());
    return row;
  };
  const { prototype } = sqlite.StatementSync;
  replace(
    prototype,
    'all',
    (original) =>
      function (this: unknown, ...args) {
        return (original.apply(this, args) as unknown[]).map(note);
      },
  );
  replace(
    prototype,
    'iterate',
    (original) =>
      function* (this: unknown, ...args) {
        for (const row of original.apply(this, args) as Iterable<unknown>) yield note(row);
      },
  );
  try {
    await work();
  } finally {
    undo();
  }
  return { opened, rows };
}
