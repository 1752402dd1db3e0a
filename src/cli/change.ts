import type { Confirm, Controls } from '../core/controls';
import { ADVICE } from '../core/operations/in-use';
import { isDone, mayProceed } from '../core/outcomes';
import type { Result } from '../core/results';
import { describeOutcome } from '../core/wording';
import { countOf } from '../system/text';
import { terminalConfirm } from './prompt';
import { EXIT, type Flags, type Report, type Surroundings } from './surroundings';

/** `--yes` was typed before anyone saw the unsaved work in a worktree, so it does not give that up. */
function confirmOf({ terminal }: Surroundings, { yes }: Flags): Confirm {
  const prompt = terminalConfirm(terminal);
  return async (question, signal) =>
    yes && question.kind !== 'discard' ? 'accepted' : prompt(question, signal);
}

/** Runs a change with the terminal's questions and Ctrl+C, and reports it. */
export async function change(
  surroundings: Surroundings,
  flags: Flags,
  operation: (controls: Controls) => Promise<Result>,
): Promise<Report> {
  // The first Ctrl+C stops between sessions. A second one kills us, and recovery takes over.
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  process.once('SIGINT', interrupt);
  const result = await operation({
    confirm: confirmOf(surroundings, flags),
    waitForCleanup: true,
    signal: interruption.signal,
  }).finally(() => process.off('SIGINT', interrupt));

  const inUse = result.outcomes.some(
    ({ reason = '' }) => reason.endsWith(ADVICE.stop) || reason.endsWith(ADVICE.force),
  );
  const hint =
    inUse && !flags.force ? ['To end a session that is in use and delete it, add --force.'] : [];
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
  const { confirmation, previewCount, outcomes, planned = [] } = result;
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
  return [
    'Dry run. This would take:',
    ...(await import('./views')).sessionTable(planned, surroundings),
    ...lines,
  ];
}
