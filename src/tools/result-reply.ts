import { isDone } from '../core/outcomes';
import type { Outcome, Result } from '../model/result';
import { groupBy } from '../system/collections';
import { countOf, oneLine } from '../system/text';
import type { ToolContext, ToolReply } from './definition';
import { DATA_NOTICE } from './outputs';

/** Beyond this many sessions, an outcome that needs no attention is just its verdict. */
const MOST_DETAILED = 25;
/** Beyond this many, the text counts such outcomes. The structured result still has each. */
const MOST_IN_TEXT = 250;
const MOST_NAMED = 10;

const NOT_CONFIRMED = {
  declined: 'The person declined, so nothing was changed; do not ask again unless they do.',
  cancelled: 'The question was closed or timed out, so nothing was changed.',
  unavailable:
    'Nothing was changed, because this client cannot ask the person: they can use the Session Registry ' +
    'sidebar in VS Code, open a VS Code window so that the question appears there, or run ' +
    '`session-registry` themselves in a terminal.',
};

export function replyTo(result: Result, context: ToolContext, whenEmpty: string): ToolReply {
  const { confirmation, outcomes } = result;
  if (outcomes.some(isDone)) context.onChanged(result);
  const summary =
    confirmation === 'accepted' || confirmation === 'not_needed'
      ? summarize(outcomes) || whenEmpty
      : NOT_CONFIRMED[confirmation];
  const brief = (outcome: Outcome): Outcome =>
    outcomes.length <= MOST_DETAILED || needsAttention(outcome)
      ? outcome
      : { sessionId: outcome.sessionId, agent: outcome.agent, outcome: outcome.outcome };
  const notice = outcomes.some(({ title }) => title) ? DATA_NOTICE : undefined;
  const data = { ...result, outcomes: outcomes.map(brief), summary, notice };
  return {
    summary,
    data,
    abridged:
      Math.max(outcomes.length, result.previewCount) > MOST_IN_TEXT ? abridge(data) : undefined,
    isError: outcomes.length > 0 && outcomes.every(({ outcome }) => outcome === 'failed'),
  };
}

function needsAttention(outcome: Outcome): boolean {
  return (
    !isDone(outcome) ||
    Boolean(outcome.reason ?? outcome.remaining?.length) ||
    outcome.cleanupPending === true
  );
}

function abridge(result: Result): object {
  const outcomes = result.outcomes.filter(needsAttention).slice(0, MOST_IN_TEXT / 5);
  return {
    ...result,
    previewedSessionIds: undefined,
    outcomes,
    omittedOutcomes: result.outcomes.length - outcomes.length,
  };
}

function summarize(outcomes: readonly Outcome[]): string {
  if (outcomes.length === 0) return '';
  const counts = [...groupBy(outcomes, ({ outcome }) => outcome)].map(
    ([outcome, own]) => `${countOf(own.length, 'session')} ${outcome.replaceAll('_', ' ')}`,
  );
  const undone = outcomes.filter((outcome) => !isDone(outcome));
  const named = undone
    .slice(0, MOST_NAMED)
    .map(({ sessionId, code, reason }) => `${sessionId} (${code}: ${reason})`);
  const clauses = [
    counts.join(', '),
    named.length > 0 &&
      `not done: ${named.join(', ')}${undone.length > MOST_NAMED ? ', and more' : ''}`,
    outcomes.some(({ outcome }) => outcome === 'deleted') && 'restore_session undoes a delete',
    outcomes.some(({ outcome, reason }) => outcome === 'restored' && reason) &&
      'some parts did not come back: see `reason`',
    outcomes.some(({ outcome, remaining }) => outcome !== 'restored' && remaining?.length) &&
      'some text remains in the places under `remaining`',
  ];
  return oneLine(`${clauses.filter(Boolean).join('; ')}.`);
}
