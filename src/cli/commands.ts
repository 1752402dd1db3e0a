import type { Confirm, Controls } from '../core/controls';
import { ADVICE } from '../core/operations/in-use';
import { isDone, mayProceed, RegistryError } from '../core/outcomes';
import type { Result } from '../core/results';
import type { Filter, SessionRef } from '../core/select';
import { describeOutcome } from '../core/wording';
import { countOf } from '../system/text';
import { terminalConfirm } from './prompt';
import { EXIT, type Report, type Surroundings } from './surroundings';

export interface Flags {
  agent?: string;
  project?: string;
  olderThan?: number;
  trash?: boolean;
  all?: boolean;
  force?: boolean;
  purge?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  aliases?: boolean;
  keep?: string[];
  json?: boolean;
}

export type Command = (surroundings: Surroundings, ids: string[], flags: Flags) => Promise<Report>;

/** How often a server retries the cleanups that are due. */
const UPKEEP_MS = 5 * 60_000;

// Measuring text for tables is slow to load, and `--json` never needs it.
const views = (): Promise<typeof import('./views')> => import('./views');

export const list: Command = async (surroundings, _ids, flags) => {
  const state = flags.trash ? 'tombstoned' : 'live';
  const listing = await surroundings.registry.list({ ...filterOf(flags), state });
  const empty = flags.trash ? 'No sessions in the trash.' : 'No sessions found.';
  return {
    status: EXIT.done,
    json: listing,
    text: async () =>
      listing.total === 0 ? [empty] : (await views()).sessionTable(listing.sessions, surroundings),
    notes: listing.warnings,
  };
};

export const show: Command = async (surroundings, ids, flags) => {
  const detail = await surroundings.registry.show(refsOf(ids, flags)[0] as SessionRef);
  return {
    status: EXIT.done,
    json: detail,
    text: async () => (await views()).detailView(detail, surroundings),
  };
};

export const search: Command = async (surroundings, [text = ''], flags) => {
  const state = flags.trash ? 'tombstoned' : 'live';
  const { output } = surroundings.terminal;
  const view = flags.json ? undefined : await views();
  const print = (lines: string[] = []): void =>
    void output.write(lines.map((line) => `${line}\n`).join(''));
  // What is piped may well end in an agent's transcript.
  const request = { ...filterOf(flags), text, state, mask: !output.isTTY } as const;
  const result = await surroundings.registry.search(request, {
    found: (hit) => print(view?.hitView(hit, surroundings)),
  });
  const summary = `Found in ${countOf(result.total, 'session')}${flags.trash ? ' in the trash' : ''}.`;
  return { status: EXIT.done, json: result, text: () => [summary], notes: result.warnings };
};

export const cleanup: Command = async (surroundings, groupIds, flags) => {
  const { registry } = surroundings;
  const suggestions = await registry.suggest(filterOf(flags));
  if (groupIds.length === 0) {
    const text = async (): Promise<string[]> => (await views()).suggestionsView(suggestions);
    return { status: EXIT.done, json: suggestions, text, notes: suggestions.warnings };
  }
  const chosen = suggestions.groups
    .filter(({ id }) => groupIds.includes(id))
    .flatMap(({ sessions }) => sessions);
  const mistyped = flags.keep?.find(
    (id) => !chosen.some(({ sessionId }) => sessionId.startsWith(id)),
  );
  if (mistyped !== undefined)
    throw new RegistryError(
      'registry/bad-request',
      `--keep ${mistyped} fits no session in those groups.`,
    );
  const select = chosen
    .filter(({ sessionId }) => !flags.keep?.some((id) => sessionId.startsWith(id)))
    .map(({ sessionId: id, agent, location }) => ({ id, agent, location }));
  const request = {
    select,
    strays: true,
    bulk: true,
    alwaysAsk: true,
    dryRun: flags.dryRun,
    caller: {},
  };
  const report = await change(surroundings, flags, (controls) =>
    registry.delete(request, controls),
  );
  return {
    ...report,
    notes: [...(report.notes ?? []), ...(await views()).sparedNotes(suggestions)],
  };
};

export const doctor: Command = async ({ registry }) => {
  const diagnosis = await registry.doctor();
  const status = diagnosis.healthy ? EXIT.done : EXIT.partlyDone;
  return { status, json: diagnosis, text: async () => (await views()).diagnosisView(diagnosis) };
};

export const remove: Command = (surroundings, ids, flags) => {
  const { force, purge, dryRun } = flags;
  const request = {
    select: selectionOf(ids, flags),
    force,
    stopActivity: force,
    purge,
    dryRun,
    caller: {},
  };
  return change(surroundings, flags, (controls) => surroundings.registry.delete(request, controls));
};

export const restore: Command = (surroundings, ids, flags) =>
  change(surroundings, flags, (controls) =>
    surroundings.registry.restore(refsOf(ids, flags), controls),
  );

export const purge: Command = (surroundings, ids, flags) => {
  const request = { select: selectionOf(ids, flags), dryRun: flags.dryRun };
  return change(surroundings, flags, (controls) => surroundings.registry.purge(request, controls));
};

export const mcp: Command = async ({ registry, env, terminal }, _ids, { aliases }) => {
  const { serveMcp } = await import('../mcp/server');
  const upkeep = setInterval(() => void registry.maintain().catch(() => undefined), UPKEEP_MS);
  await serveMcp({ registry, env, aliases }, terminal.input, terminal.output).finally(() =>
    clearInterval(upkeep),
  );
  return { status: EXIT.done, json: {}, text: () => [] };
};

function filterOf({ agent, project, olderThan }: Flags): Filter {
  return { agent, project, olderThanDays: olderThan };
}

function refsOf(ids: readonly string[], { agent, project }: Flags): SessionRef[] {
  return ids.map((id) => ({ id, agent, project, prefix: true }));
}

function selectionOf(ids: readonly string[], flags: Flags): SessionRef[] | Filter {
  return ids.length > 0 ? refsOf(ids, flags) : filterOf(flags);
}

/** `--yes` was typed before anyone saw the unsaved work in a worktree, so it does not give that up. */
function confirmOf({ terminal }: Surroundings, { yes }: Flags): Confirm {
  const prompt = terminalConfirm(terminal);
  return async (question, signal) =>
    yes && question.kind !== 'discard' ? 'accepted' : prompt(question, signal);
}

async function change(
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
    ...(await views()).sessionTable(planned, surroundings),
    ...lines,
  ];
}
