import { isDone } from '../core/outcomes';
import type { Outcome, Result } from '../model/result';
import { groupBy } from '../system/collections';
import { countOf, oneLine, shorten } from '../system/text';
import { abridgements, needsAttention } from './abridge';
import type { ToolContext, ToolReply } from './definition';
import { DATA_NOTICE } from './outputs';
import { fits } from './room';

/** Beyond this many sessions, an outcome that needs no attention is just its verdict. */
const MOST_DETAILED = 25;
const MOST_NAMED = 5;
const LONGEST_NAMED = 300;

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
  const doubt = context.doubtAboutAnswer?.();
  const summary = (
    confirmation === 'accepted' || confirmation === 'not_needed'
      ? [summarize(outcomes) || whenEmpty, doubt]
      : [doubt ? `Nothing was changed. ${doubt}` : NOT_CONFIRMED[confirmation]]
  )
    .filter(Boolean)
    .join(' ');
  const brief = (outcome: Outcome): Outcome =>
    outcomes.length <= MOST_DETAILED || needsAttention(outcome)
      ? outcome
      : { sessionId: outcome.sessionId, agent: outcome.agent, outcome: outcome.outcome };
  const notice = outcomes.some(({ title }) => title) ? DATA_NOTICE : undefined;
  const data = { ...result, outcomes: outcomes.map(brief), summary, notice };
  const isError = outcomes.length > 0 && outcomes.every(({ outcome }) => outcome === 'failed');
  const reply: ToolReply = { summary, data, isError };
  if (fits(reply, context)) return reply;
  for (const abridged of abridgements(data)) {
    reply.abridged = abridged;
    if (fits(reply, context)) break;
  }
  return reply;
}

function summarize(outcomes: readonly Outcome[]): string {
  if (outcomes.length === 0) return '';
  const counts = [...groupBy(outcomes, ({ outcome }) => outcome)].map(
    ([outcome, own]) => `${countOf(own.length, 'session')} ${outcome.replaceAll('_', ' ')}`,
  );
  const undone = outcomes.filter((outcome) => !isDone(outcome));
  const named = undone
    .slice(0, MOST_NAMED)
    .map(
      ({ sessionId, code, reason }) =>
        `${sessionId} (${shorten(`${code}: ${reason}`, LONGEST_NAMED)})`,
    );
  const clauses = [
    counts.join(', '),
    named.length > 0 &&
      `not done: ${named.join(', ')}${undone.length > MOST_NAMED ? ', and more' : ''}`,
    outcomes.some(({ outcome }) => outcome === 'deleted') &&
      `${outcomes.length > 1 ? 'restore_sessions with last_delete' : 'restore_session'} undoes a delete`,
    outcomes.some(({ outcome }) => outcome === 'scheduled') &&
      'it goes to the trash once it has closed, unless restore_session cancels that',
    outcomes.some(({ outcome, reason }) => outcome === 'already_active' && reason) &&
      'a scheduled delete is cancelled',
    outcomes.some(({ outcome, reason }) => outcome === 'restored' && reason) &&
      'some parts did not come back: see `reason`',
    outcomes.some(({ outcome }) => outcome === 'redacted') && 'each key must still be rotated',
    outcomes.some(({ outcome, remaining }) => outcome !== 'restored' && remaining?.length) &&
      'some text remains in the places under `remaining`',
  ];
  return oneLine(`${clauses.filter(Boolean).join('; ')}.`);
}
