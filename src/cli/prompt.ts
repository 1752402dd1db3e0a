import type { Confirm } from '../core/controls';
import { describeLeftOut } from '../core/wording';
import { asText } from './print';
import type { Flags, Terminal } from './surroundings';

export function confirmOf(terminal: Terminal, flags: Flags): Confirm {
  const prompt = terminalConfirm(terminal, flags);
  return async (question, signal) =>
    flags.yes && !question.mustBeRead ? 'accepted' : prompt(question, signal);
}

/** Where the ids were piped in, the answer cannot come the same way. */
function keyboardOf(terminal: Terminal, { piped }: Flags): NodeJS.ReadStream | undefined {
  try {
    return piped ? terminal.openKeyboard() : terminal.input;
  } catch {
    return undefined;
  }
}

/** Asks on standard error, so that standard output holds only the result. */
function terminalConfirm(terminal: Terminal, flags: Flags): Confirm {
  return async (question, signal) => {
    const { message, lines, consequence, action } = question;
    const { errors } = terminal;
    const input = errors.isTTY ? keyboardOf(terminal, flags) : undefined;
    if (!input?.isTTY) return 'unavailable';
    const leftOut = describeLeftOut(question).map((line, index) => (index ? `  ${line}` : line));
    const text = [message, ...lines.map((line) => `  ${line}`), ...leftOut, consequence];
    errors.write(await asText(text, errors));
    try {
      const answer = await askForLine({ input, errors }, `${action}? [y/N] `, signal);
      if (answer === undefined) return 'cancelled';
      return /^y(?:es)?$/i.test(answer.trim()) ? 'accepted' : 'declined';
    } finally {
      if (flags.piped) input.destroy();
    }
  };
}

/** `undefined` if the person ends the input, or presses Ctrl+C. */
export async function askForLine(
  { input, errors }: Pick<Terminal, 'input' | 'errors'>,
  prompt: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const { createInterface } = await import('node:readline/promises');
  const reader = createInterface({ input, output: errors });
  try {
    const closed = new Promise<undefined>((resolve) =>
      reader.once('close', () => resolve(undefined)),
    );
    return await Promise.race([reader.question(prompt, { signal }).catch(() => undefined), closed]);
  } finally {
    reader.close();
  }
}
