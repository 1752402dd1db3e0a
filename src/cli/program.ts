import { CommanderError } from 'commander';
import { failed, RegistryError, resultOf } from '../core/outcomes';
import { describeLosses, describeOutcome } from '../core/wording';
import type { Code } from '../model/result';
import { messageOf } from '../system/errors';
import { withMaskedTitles } from '../system/masking';
import { oneLine } from '../system/text';
import { purge, restore, undo } from './changing';
import { doctor, list } from './looking';
import { asText } from './print';
import { withProgress } from './progress';
import { protect } from './protecting';
import { withPipedIds } from './selection';
import { linger, mcp } from './serving';
import { pin } from './session-actions';
import { EXIT, type Report, type Surroundings } from './surroundings';
import { defineUsage, type Invocation } from './usage';

/** Runs the command line and returns its exit status. */
export async function runProgram(args: string[], surroundings: Surroundings): Promise<number> {
  const { terminal } = surroundings;
  let invocation: Invocation | undefined;
  let report: Report;
  let upkeep: string[] = [];
  try {
    defineUsage(surroundings, (chosen) => (invocation = chosen)).parse(args, { from: 'user' });
    if (!invocation) return EXIT.done;
    if (invocation.flags.piped) invocation.ids = await withPipedIds(invocation.ids, terminal);
    upkeep = await keepUp(surroundings, invocation);
    report = await invocation.command(surroundings, invocation.ids, invocation.flags);
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.done;
    report = failureReport(error, args, invocation?.ids ?? []);
  }
  const { output } = terminal;
  if (!args.includes('--json')) {
    output.write(await asText(await report.text(), output));
    const notes = [...upkeep, ...(report.notes ?? [])].map(oneLine);
    if (notes.length > 0) terminal.errors.write(await asText(notes, terminal.errors));
  } else if (report.json)
    output.write(`${JSON.stringify(report.json, null, output.isTTY ? 2 : 0)}\n`);
  return report.status;
}

/** Finishes interrupted work and scheduled deletes, and notices losses. Resolves to what the person should be told. */
async function keepUp(
  { registry, terminal }: Surroundings,
  { command, ids, flags }: Invocation,
): Promise<string[]> {
  if ([undo, linger].includes(command)) return [];
  return withProgress(terminal, async () => {
    // A restore recovers by itself, and should report a session that the desktop has half restored.
    if (command !== restore) await registry.maintain();
    // The first four look by themselves. A purge of all must not take what nobody has seen in the trash.
    const looksLater =
      [list, doctor, protect, mcp].includes(command) || (command === purge && ids.length === 0);
    const losses = looksLater ? [] : describeLosses(await registry.noticeLosses());
    // A pin cancels a scheduled delete, and a server follows the schedule by itself. A purge must
    // not find a session in the trash that was live when it was typed, nor must a list piped into one.
    if (flags.dryRun || flags.trash || [pin, mcp, purge, restore].includes(command)) return losses;
    const done = await registry.deleteScheduled().catch(() => undefined);
    const moved = done?.outcomes.filter(({ outcome }) => outcome === 'deleted') ?? [];
    const scheduled = (await withMaskedTitles(moved)).map(
      (each) => `As scheduled. ${describeOutcome(each)[0]}`,
    );
    return [...losses, ...scheduled];
  });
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
