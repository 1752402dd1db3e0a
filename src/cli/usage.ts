import { Argument, Command as Parser, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { ORDERS } from '../core/catalog/list';
import { SAFETY_NETS } from '../core/config-keys';
import { GROUP_IDS } from '../core/tidy/suggest';
import { expandHome, resolveProject } from '../system/environment';
import { purge, remove, restore, shrink, tidy, undo } from './changing';
import { connect, disconnect } from './connecting';
import { doctor, list, search, show, storage } from './looking';
import { pack, relink, unpack } from './moving';
import { protect } from './protecting';
import { exportSessions, read } from './reading';
import { redact, secrets } from './secrets';
import { FROM_INPUT } from './selection';
import { linger, mcp } from './serving';
import { pin, rename, resume, unpin } from './session-actions';
import type { Command, Flags, Surroundings } from './surroundings';

const NOTES = `
An id may be shortened to a unique start of 8 or more
characters. A - in place of ids reads them from standard
input. A project is a path or a folder's name.

Exit status: 0 all done, 1 nothing done, 2 wrong usage,
3 partly done.`;

export interface Invocation {
  command: Command;
  ids: string[];
  flags: Flags;
}

/** Every verb and option. A parse hands its result to `choose`. */
export function defineUsage(
  { env, terminal }: Surroundings,
  choose: (invocation: Invocation) => void,
): Parser {
  const program = new Parser('session-registry')
    .description("A trash can for coding agents' sessions.")
    .version(version)
    .exitOverride()
    .showHelpAfterError('Add --help to see the usage.')
    .configureHelp({ minWidthToWrap: 20 })
    .configureOutput({
      writeOut: (text) => terminal.output.write(text),
      writeErr: (text) => terminal.errors.write(text),
      getOutHelpWidth: () => terminal.output.columns,
    })
    .addHelpText('after', NOTES);

  const add = (usage: string, summary: string, command: Command, ...sets: OptionSet[]): Parser => {
    const parser = program
      .command(usage)
      .description(summary)
      .option('--json', 'print the result as JSON');
    for (const set of sets) set(parser);
    return parser.action(() => {
      const ids = [...parser.args];
      const title = usage.endsWith('<title>') ? ids.pop() : undefined;
      const piped = /[<[]id/.test(usage) && ids.includes(FROM_INPUT);
      choose({ command, ids, flags: { ...parser.opts(), title, piped } });
    });
  };
  const scoped: OptionSet = (parser) =>
    parser
      .option('--agent <id>', 'only sessions of this agent, such as claude-code')
      .option('--project <project>', 'only sessions of this project', (value) =>
        resolveProject(env, value, () => process.cwd()),
      );

  add('list', 'List sessions, newest first', list, scoped, aged)
    .option('--trash', 'list the trash instead')
    .option('--query <text>', 'only sessions with this in their title, project or id')
    .addOption(new Option('--sort <order>', 'size counts all their files').choices(ORDERS))
    .option('--limit <count>', 'only the first so many', count)
    .option('--ids', 'print only the ids, to pipe into another command');
  add('show <id>', 'Show a session and everything that belongs to it', show, scoped);
  add('read <id>', 'Print a conversation, with its subagents and tool output', read, scoped).option(
    '--last <count>',
    'only this many messages, up to the last turn',
    count,
  );
  add('export <id...>', 'Write conversations as Markdown or JSON', exportSessions, scoped)
    .addOption(new Option('--format <format>', 'markdown by default').choices(['markdown', 'json']))
    .option(
      '--output <path>',
      'a file, or a folder for one file each (default: standard output)',
      (value) => expandHome(env, value),
    );
  add('search <text>', 'Search conversations and tool output for a text', search, scoped, aged)
    .option('--trash', 'search the trash instead')
    .option('--all-words', 'find sessions that have each word, anywhere')
    .option('--limit <count>', 'only the first so many', count);
  add('storage', 'Show what takes the space, by agent, project and age', storage, scoped, aged);
  add('resume <id>', 'Continue a session in its agent', resume, scoped, unasked);
  add('rename <id> <title>', 'Rename a session', rename, scoped, unasked);
  add('pin <id...>', 'Keep sessions from bulk actions and expiry', pin, scoped, unasked);
  add('unpin <id...>', 'Take their pins off', unpin, scoped, unasked);
  add('protect', 'Bring the safety copies up to date, and end', protect, asked)
    .addOption(new Option('--net <which>', 'first set which sessions get one').choices(SAFETY_NETS))
    .addOption(
      new Option(
        '--stop-sweep <agent>',
        'instead, stop that agent from erasing old sessions',
      ).conflicts(['net', 'restoreSweep']),
    )
    .addOption(
      new Option('--restore-sweep <agent>', 'instead, put that setting back').conflicts('net'),
    );
  add('cleanup', 'Suggest groups to delete, or move those named to the trash', tidy, scoped, asked)
    .addArgument(new Argument('[group...]', 'the groups to move').choices(GROUP_IDS))
    .option('--older-than <days>', 'what counts as old (default: 90)', days)
    .option('--keep <id...>', 'leave these sessions out');
  const valuesFile = (value: string): string => expandHome(env, value);
  add('secrets', 'Find keys and passwords, live and in the trash', secrets, scoped, aged)
    .option('--values <file>', 'also look for each line of this file', valuesFile)
    .option('--dismiss <id...>', 'leave these false alarms out from now on')
    .option('--reset-dismissed', 'bring back all that was dismissed');
  add('redact [id...]', 'Overwrite the secrets in sessions, which stay', redact, scoped, asked)
    .option('--all', 'every session that holds one')
    .option('--values <file>', 'overwrite the lines of this file instead', valuesFile)
    .hook('preAction', oneChoice('ids and --all'));
  add('shrink <id...>', 'Drop old images and long tool output', shrink, scoped, asked);
  add(
    'relink <old> <new>',
    "Give a moved project's sessions to its new folder",
    relink,
    asked,
  ).option('--agent <id>', 'only sessions of this agent');
  add(
    'pack <id...>',
    'Write whole sessions into an archive, for another machine',
    pack,
    scoped,
    asked,
  ).requiredOption('--output <file>', 'the .tar.gz to write', (value) => expandHome(env, value));
  add(
    'unpack <file>',
    "Put an archive's sessions into this machine's stores",
    unpack,
    asked,
  ).option('--map <old=new>', 'where a project is now; may be repeated', mapping);
  add('delete [id...]', 'Move sessions to the trash', remove, scoped, aged, asked)
    .option('--all', 'every live session')
    .option('--force', 'also take sessions in use, ending their processes')
    .option('--purge', 'erase them for good instead')
    .hook('preAction', oneChoice('ids, --all, and --older-than or --newer-than'));
  add('undo', 'Take back the last delete or relink', undo, unasked);
  add('restore [id...]', 'Bring sessions back from the trash', restore, scoped, unasked)
    .option('--all', 'everything in the trash')
    .hook('preAction', oneChoice('ids and --all'));
  add('purge [id...]', 'Erase sessions in the trash for good', purge, scoped, asked)
    .option('--all', 'everything in the trash')
    .option('--older-than <days>', 'all that was deleted more than this many days ago', days)
    .hook('preAction', oneChoice('ids, --all and --older-than'));
  add('doctor', 'Report the stores, and finish interrupted work and pending cleanups', doctor);
  add('connect <agent>', 'Give an agent the tools', connect, asked).option(
    '--skills',
    'also install the slash commands as Agent Skills',
  );
  add('disconnect <agent>', 'Take the tools and skills away again', disconnect, asked);
  program
    .command('mcp')
    .description('Serve the agent tools over standard input and output')
    .option('--aliases', 'also serve session_delete and session_restore')
    .action((flags: Flags) => choose({ command: mcp, ids: [], flags }));
  program
    .command('linger <pid>', { hidden: true })
    .action((pid: string) => choose({ command: linger, ids: [pid], flags: {} }));
  return program;
}

type OptionSet = (parser: Parser) => Parser;

const aged: OptionSet = (parser) =>
  parser
    .option('--older-than <days>', 'only sessions last used more than this many days ago', days)
    .option('--newer-than <days>', 'only sessions used within this many days', days);

const asked: OptionSet = (parser) =>
  parser
    .option('--dry-run', 'only show what it would do')
    .option('-y, --yes', 'answer yes to every question');

const unasked: OptionSet = (parser) =>
  parser
    .option('--dry-run', 'only show what it would do')
    .option('-y, --yes', 'accepted for symmetry; this never asks');

function days(value: string): number {
  if (!/^\d+(?:\.\d+)?d?$/.test(value))
    throw new InvalidArgumentError('Give a number of days, such as 30.');
  return Number.parseFloat(value);
}

function count(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Give a whole number, such as 20.');
  return Number(value);
}

function mapping(value: string, earlier: [string, string][] = []): [string, string][] {
  // A folder's name may hold the sign too, but hardly before the start of a path.
  const [, from, to] =
    /^(.+?)=((?:[~.]|\.\.|[a-z]:)?(?:[\\/].*)?)$/is.exec(value) ??
    /^(.+?)=(.+)$/s.exec(value) ??
    [];
  if (!from || !to) throw new InvalidArgumentError('Give the old folder and the new, as OLD=NEW.');
  return [...earlier, [from, to]];
}

function oneChoice(choices: string): (parser: Parser) => void {
  return (parser) => {
    const { all, olderThan, newerThan } = parser.opts<Flags>();
    const given = [parser.args.length > 0, all === true, (olderThan ?? newerThan) !== undefined];
    if (given.filter(Boolean).length !== 1) parser.error(`error: give exactly one of ${choices}`);
  };
}
