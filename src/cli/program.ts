import path from 'node:path';
import {
  Argument,
  Command as Parser,
  CommanderError,
  InvalidArgumentError,
  Option,
} from 'commander';
import { version } from '../../package.json';
import { failed, RegistryError, resultOf } from '../core/outcomes';
import { GROUP_IDS } from '../core/tidy/suggest';
import type { Code } from '../model/result';
import { expandHome } from '../system/environment';
import { messageOf } from '../system/errors';
import { oneLine } from '../system/text';
import * as commands from './commands';
import { exportSessions, read } from './reading';
import { EXIT, type Flags, type Report, type Surroundings } from './surroundings';

const EXIT_HELP = `
An id may be shortened to a unique start of 8 or more characters.
Exit status: 0 all done, 1 nothing done, 2 wrong usage, 3 partly done.`;

interface Invocation {
  command: commands.Command;
  ids: string[];
  flags: Flags;
}

/** Runs the command line and returns its exit status. */
export async function runProgram(args: string[], surroundings: Surroundings): Promise<number> {
  const { terminal, registry } = surroundings;
  let invocation: Invocation | undefined;
  let report: Report;
  try {
    define(surroundings, (chosen) => (invocation = chosen)).parse(args, { from: 'user' });
    if (!invocation) return EXIT.done;
    // A restore recovers by itself, and should report a session that the desktop has half restored.
    if (invocation.command !== commands.restore) await registry.maintain();
    report = await invocation.command(surroundings, invocation.ids, invocation.flags);
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.done;
    report = failureReport(error, args, invocation?.ids ?? []);
  }
  if (args.includes('--json')) {
    if (report.json)
      terminal.output.write(
        `${JSON.stringify(report.json, null, terminal.output.isTTY ? 2 : 0)}\n`,
      );
  } else {
    terminal.output.write((await report.text()).map((line) => `${line}\n`).join(''));
    for (const note of report.notes ?? []) terminal.errors.write(`${oneLine(note)}\n`);
  }
  return report.status;
}

function define({ env, terminal }: Surroundings, choose: (invocation: Invocation) => void): Parser {
  const program = new Parser('session-registry')
    .description("A trash can for coding agents' sessions.")
    .version(version)
    .exitOverride()
    .showHelpAfterError('Add --help to see the usage.')
    .configureOutput({
      writeOut: (text) => terminal.output.write(text),
      writeErr: (text) => terminal.errors.write(text),
    })
    .addHelpText('after', EXIT_HELP);

  // A bare name may be an agent's own name for a project, so only what looks like a path is resolved.
  const project = (value: string): string =>
    /^(?:\.\.?$|~)|^(?![a-z]:|\\\\).*[\\/]/i.test(value)
      ? path.resolve(expandHome(env, value))
      : value;
  const add = (usage: string, summary: string, command: commands.Command): Parser => {
    const parser = program
      .command(usage)
      .description(summary)
      .option('--json', 'print the result as JSON');
    return parser.action(() => choose({ command, ids: parser.args, flags: parser.opts() }));
  };
  const scoped = (parser: Parser): Parser =>
    parser
      .option('--agent <id>', 'only sessions of this agent, such as claude-code')
      .option('--project <path>', 'only sessions of this project', project);
  const confirmed = (parser: Parser): Parser =>
    parser
      .option('--dry-run', 'only show what it would take')
      .option('-y, --yes', 'answer yes to every question');

  scoped(add('list', 'List sessions, newest first', commands.list))
    .option('--trash', 'list the trash instead')
    .option('--older-than <days>', 'only sessions last used more than this many days ago', days);
  scoped(add('show <id>', 'Show a session and everything that belongs to it', commands.show));
  scoped(add('read <id>', 'Print a conversation, with its subagents and tool output', read)).option(
    '--last <count>',
    'only this many messages, up to the last turn',
    count,
  );
  scoped(add('export <id...>', 'Write conversations as Markdown or JSON', exportSessions))
    .addOption(new Option('--format <format>', 'markdown by default').choices(['markdown', 'json']))
    .option(
      '--output <path>',
      'a file, or a folder for one file each (default: standard output)',
      (value) => expandHome(env, value),
    );
  scoped(add('search <text>', 'Search conversations and tool output for a text', commands.search))
    .option('--trash', 'search the trash instead')
    .option('--older-than <days>', 'only sessions last used more than this many days ago', days);
  confirmed(
    scoped(
      add('cleanup', 'Suggest groups to delete, or move those named to the trash', commands.tidy),
    ),
  )
    .addArgument(new Argument('[group...]', 'the groups to move').choices(GROUP_IDS))
    .option('--older-than <days>', 'what counts as old (default: 90)', days)
    .option('--keep <id...>', 'leave these sessions out');
  confirmed(scoped(add('delete [id...]', 'Move sessions to the trash', commands.remove)))
    .option('--all', 'every live session')
    .option('--older-than <days>', 'every session last used more than this many days ago', days)
    .option('--force', 'also take sessions in use, ending their processes')
    .option('--purge', 'erase them for good instead')
    .hook('preAction', (parser) => requireOneChoice(parser, 'ids, --all and --older-than'));
  scoped(add('restore <id...>', 'Bring sessions back from the trash', commands.restore)).option(
    '-y, --yes',
    'accepted for symmetry; a restore never asks',
  );
  confirmed(scoped(add('purge [id...]', 'Erase sessions in the trash for good', commands.purge)))
    .option('--all', 'everything in the trash')
    .hook('preAction', (parser) => requireOneChoice(parser, 'ids and --all'));
  add(
    'doctor',
    'Report the stores, and finish interrupted work and pending cleanups',
    commands.doctor,
  );
  program
    .command('mcp')
    .description('Serve the agent tools over standard input and output')
    .option('--aliases', 'also serve session_delete and session_restore')
    .action((flags: Flags) => choose({ command: commands.mcp, ids: [], flags }));
  return program;
}

function days(value: string): number {
  if (!/^\d+(?:\.\d+)?d?$/.test(value))
    throw new InvalidArgumentError('Give a number of days, such as 30.');
  return Number.parseFloat(value);
}

function count(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Give a whole number, such as 20.');
  return Number(value);
}

function requireOneChoice(parser: Parser, choices: string): void {
  const { all, olderThan } = parser.opts<Flags>();
  const given = [parser.args.length > 0, all === true, olderThan !== undefined].filter(Boolean);
  if (given.length !== 1) parser.error(`error: give exactly one of ${choices}`);
}

/** A failure still prints a Listing or a Result, so that scripts read one shape. */
function failureReport(error: unknown, args: readonly string[], ids: readonly string[]): Report {
  const isUsage = error instanceof CommanderError;
  const known = error instanceof RegistryError ? error.code : undefined;
  const code: Code | undefined = isUsage ? 'registry/bad-request' : known;
  const message = messageOf(error);
  const outcomes = code ? ids.map((sessionId) => failed({ sessionId }, code, message)) : [];
  const shape = ['list', 'search'].includes(args[0] ?? '')
    ? { sessions: [], total: 0 }
    : resultOf('not_needed', [], outcomes);
  return {
    status: code === 'registry/bad-request' ? EXIT.usage : EXIT.nothingDone,
    json: { ...shape, warnings: [message], error: { code, message } },
    text: () => [],
    // The parser has printed its own.
    notes: isUsage ? [] : [`error: ${message}`],
  };
}
