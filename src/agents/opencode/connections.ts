import type { Database } from '../../system/sqlite/database';
import { openSeen } from './schema';

interface Loan extends Disposable {
  database: Database;
}

/**
 * Builds a function that lends a database for reading. Opening one parses its schema, which costs more
 * than reading a session. So it stays open, holding no transaction, until the event loop's next turn.
 */
export function databaseLender(): (file: string) => Loan {
  const open = new Map<string, { database: Database; loans: number }>();
  let closing: NodeJS.Immediate | undefined;
  const closeUnused = (): void => {
    closing = undefined;
    for (const [file, { database, loans }] of open)
      if (loans === 0 && open.delete(file)) database[Symbol.dispose]();
  };
  return (file) => {
    const shared = open.get(file) ?? { database: openSeen(file), loans: 0 };
    open.set(file, shared);
    shared.loans++;
    return {
      database: shared.database,
      [Symbol.dispose]() {
        shared.loans--;
        closing ??= setImmediate(closeUnused);
      },
    };
  };
}
