import type { Filter, SessionRef } from '../core/catalog/select';
import { RegistryError } from '../core/outcomes';
import { countOf } from '../system/text';
import { change } from './change';
import { EXIT, type Flags, type Report, type Surroundings } from './surroundings';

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

export const tidy: Command = async (surroundings, groupIds, flags) => {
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
  const group = chosen
    .filter(({ sessionId }) => !flags.keep?.some((id) => sessionId.startsWith(id)))
    .map(({ sessionId: id, agent, location }) => ({ id, agent, location }));
  const request = { select: { group }, dryRun: flags.dryRun, caller: {} };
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

export function refsOf(ids: readonly string[], { agent, project }: Flags): SessionRef[] {
  return ids.map((id) => ({ id, agent, project, prefix: true }));
}

function selectionOf(ids: readonly string[], flags: Flags): SessionRef[] | Filter {
  return ids.length > 0 ? refsOf(ids, flags) : filterOf(flags);
}
