import type { Controls } from '../core/controls';
import { isDone, mayProceed } from '../core/outcomes';
import { describeOutcome, describeRewriting, nameOf } from '../core/wording';
import type { Result, Rewriting } from '../model/result';
import { withMaskedTitles } from '../system/masking';
import { countOf, oneLine } from '../system/text';
import { views } from './print';
import { withProgress, type ProgressLine } from './progress';
import { confirmOf } from './prompt';
import { EXIT, type Flags, type Report, type Surroundings } from './surroundings';

/** Runs an operation with the terminal's questions, progress and Ctrl+C. */
export async function withControls<T>(
  surroundings: Surroundings,
  flags: Flags,
  operation: (controls: Controls, line: ProgressLine) => Promise<T>,
): Promise<T> {
  // The first Ctrl+C stops between sessions. A second one kills us, and recovery takes over.
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  process.once('SIGINT', interrupt);
  const confirm = confirmOf(surroundings.terminal, flags);
  return withProgress(surroundings.terminal, (line) =>
    operation(
      {
        confirm: (question, signal) => line.pausedFor(() => confirm(question, signal)),
        progress: line.report,
        waitForCleanup: true,
        signal: interruption.signal,
      },
      line,
    ),
  ).finally(() => process.off('SIGINT', interrupt));
}

/** Runs a change of sessions, and reports it. */
export async function change(
  surroundings: Surroundings,
  flags: Flags,
  operation: (controls: Controls) => Promise<Result>,
): Promise<Report> {
  const result = await withMaskedTitles(await withControls(surroundings, flags, operation));
  const hint = result.outcomes.some(({ needs }) => needs)
    ? ['To end a session that is in use and delete it, add --force.']
    : [];
  return {
    status: statusOf(result),
    json: result,
    text: () => resultText(result, surroundings),
    notes: [...(result.warnings ?? []), ...hint],
  };
}

function statusOf({ confirmation, outcomes, planned = [] }: Result): number {
  if (!mayProceed(confirmation)) return EXIT.nothingDone;
  if (outcomes.every(isDone)) return EXIT.done;
  return planned.length > 0 || outcomes.some(isDone) ? EXIT.partlyDone : EXIT.nothingDone;
}

async function resultText(result: Result, surroundings: Surroundings): Promise<string[]> {
  const { confirmation, previewCount, outcomes, planned = [], alsoMoves = [] } = result;
  if (confirmation === 'unavailable') {
    return [
      `Nothing was changed: ${countOf(previewCount, 'session')} would be affected, and there is no terminal to ask on.`,
      'Run the command in a terminal. To see what it would take, add --dry-run.',
    ];
  }
  if (!mayProceed(confirmation)) return ['Nothing was changed.'];
  const lines = outcomes.flatMap(describeOutcome);
  if (planned.length === 0)
    return lines.length > 0 ? lines : ['No sessions match. Nothing was changed.'];
  if (planned.some(describeRewriting)) {
    const changes = planned.flatMap((each) => {
      const what = describeRewriting(each);
      return what ? [nameOf(each), `  ${what}`] : nameOf(each);
    });
    const along = alsoMoves.flatMap(({ from, to }) => [oneLine(from), oneLine(`  to ${to}`)]);
    return [
      `Dry run. This would ${planned.some(isChanged) ? 'change' : 'take'}:`,
      ...changes,
      ...along,
      ...lines,
    ];
  }
  return [
    'Dry run. This would take:',
    ...(await views()).sessionTable(planned, surroundings),
    ...lines,
  ];
}

/** A pack only names the secrets that a session holds. */
function isChanged({ places, savedBytes, movedTo }: Rewriting): boolean {
  return (places ?? savedBytes ?? movedTo) !== undefined;
}
