import { parseJson } from '../../system/json';
import type { PurgedFamily } from './purged';

// OpenCode 2 logs the arguments of each of its own commands, and of each program that it starts. Such
// a line names no session, and the service's run id is the same for all of them.

const ARGUMENTS = / message="(cli starting|spawning process)".*? args=("(?:[^"\\]|\\.)*")/;
const FLAGS_WITH_A_VALUE =
  /^(?:-[smf]|--(?:session|model|agent|format|file|title|prompt|server|log-level))$/;
/** A command may have to start the service before its prompt is stored. */
const LONGEST_START_MS = 120_000;

/** `sure` if the line holds the session's text, and `maybe` if it holds what may be. */
export type Ownership = 'sure' | 'maybe' | undefined;

/** Builds a function that says whether a line with arguments is a session's. */
export function ownershipOf(
  line: string,
  time: number,
): ((session: PurgedFamily) => Ownership) | undefined {
  const [, message, quoted = ''] = ARGUMENTS.exec(line) ?? [];
  const parsed = parseJson(String(parseJson(quoted)));
  if (!Array.isArray(parsed)) return undefined;
  const args = parsed.map(String);
  return message === 'cli starting'
    ? (session) => ofOwnCommand(args, time, session)
    : (session) => ofProgram(args, time, session);
}

/** A shell is given the command as its last argument. */
function ofProgram(args: string[], time: number, { ownCalls }: PurgedFamily): Ownership {
  const command = args.at(-1) ?? '';
  const running = ownCalls.filter(({ start, end }) => start <= time && time <= end);
  if (running.some((call) => call.command === command)) return 'sure';
  const isInInput = (arg: string): boolean =>
    /\s/.test(arg) &&
    running.some(({ input }) => input.includes(arg) || arg.includes(input || '\0'));
  return args.some(isInInput) ? 'maybe' : undefined;
}

function ofOwnCommand(args: string[], time: number, session: PurgedFamily): Ownership {
  const follows = (at = -Infinity): boolean => time <= at && at <= time + LONGEST_START_MS;
  const prompts = session.ownPrompts.filter(({ at }) => follows(at)).map(({ text }) => text);
  const { words, values } = parsedCommand(args);
  const sent = (values.get('--prompt') ?? words.map(asSent).join(' ')).trim();
  // What it was given in a file or on standard input comes on further lines.
  if (sent && prompts.some((text) => text === sent || text.startsWith(`${sent}\n`))) return 'sure';
  const title = values.get('--title');
  const isItsTitle = session.infos.some((info) => follows(info.createdAt) && info.title === title);
  const holdsWords = (text: string): boolean => words.every((word) => text.includes(word));
  return (title && isItsTitle) || (words.length > 0 && prompts.some(holdsWords))
    ? 'maybe'
    : undefined;
}

/** The values of a command's flags and, for `run`, the words of its message. */
function parsedCommand(args: readonly string[]): { words: string[]; values: Map<string, string> } {
  const [words, values, rest] = [[] as string[], new Map<string, string>(), [...args]];
  for (let arg; (arg = rest.shift()) !== undefined;) {
    const [, flag, value] = /^(--[\w-]+)=([^]*)/.exec(arg) ?? [];
    if (arg === '--') words.push(...rest.splice(0));
    else if (flag) values.set(flag, value ?? '');
    else if (FLAGS_WITH_A_VALUE.test(arg)) values.set(arg, rest.shift() ?? '');
    else if (!arg.startsWith('-')) words.push(arg);
  }
  return { words: words[0] === 'run' ? words.slice(1) : [], values };
}

function asSent(word: string): string {
  return word.includes(' ') ? `"${word.replaceAll('"', '\\"')}"` : word;
}
