import type { Confirm } from '../core/controls';
import type { Terminal } from './surroundings';

/** Asks on standard error, so that standard output holds only the result. */
export function terminalConfirm({ input, errors }: Terminal): Confirm {
  return async ({ message, lines, consequence, action }, signal) => {
    if (!input.isTTY || !errors.isTTY) return 'unavailable';
    errors.write([message, ...lines.map((line) => `  ${line}`), consequence, ''].join('\n'));
    const { createInterface } = await import('node:readline/promises');
    const reader = createInterface({ input, output: errors });
    try {
      const closed = new Promise<undefined>((resolve) =>
        reader.once('close', () => resolve(undefined)),
      );
      const asked = reader.question(`${action}? [y/N] `, { signal }).catch(() => undefined);
      const answer = await Promise.race([asked, closed]);
      if (answer === undefined) return 'cancelled';
      return /^y(?:es)?$/i.test(answer.trim()) ? 'accepted' : 'declined';
    } finally {
      reader.close();
    }
  };
}
