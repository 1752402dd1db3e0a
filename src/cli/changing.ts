import { RegistryError } from '../core/outcomes';
import { withMaskedTitles } from '../system/masking';
import { change } from './change';
import { views } from './print';
import { withProgress } from './progress';
import { filterOf, refsOf, selectionOf } from './selection';
import { EXIT, type Command } from './surroundings';

export const tidy: Command = async (surroundings, groupIds, flags) => {
  const { registry, terminal } = surroundings;
  const suggestions = await withProgress(terminal, () => registry.suggest(filterOf(flags)));
  if (groupIds.length === 0) {
    await withMaskedTitles(suggestions);
    const text = async (): Promise<string[]> =>
      (await views()).suggestionsView(suggestions, surroundings);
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
  const notes = [...suggestions.warnings, ...(report.notes ?? [])];
  return { ...report, notes: [...new Set(notes), ...(await views()).sparedNotes(suggestions)] };
};

export const remove: Command = (surroundings, ids, flags) => {
  const { force, purge, dryRun, piped } = flags;
  const request = {
    select: selectionOf(ids, flags),
    bulk: piped,
    force,
    stopActivity: force,
    purge,
    dryRun,
    caller: {},
  };
  return change(surroundings, flags, (controls) => surroundings.registry.delete(request, controls));
};

export const restore: Command = (surroundings, ids, flags) => {
  const request = { select: selectionOf(ids, flags), dryRun: flags.dryRun };
  return change(surroundings, flags, (controls) =>
    surroundings.registry.restore(request, controls),
  );
};

export const undo: Command = (surroundings, _ids, flags) =>
  change(surroundings, flags, (controls) =>
    surroundings.registry.undo({ dryRun: flags.dryRun, caller: {} }, controls),
  );

export const purge: Command = (surroundings, ids, { olderThan, ...flags }) => {
  const select =
    olderThan === undefined
      ? selectionOf(ids, flags)
      : { ...filterOf(flags), deletedDaysAgo: olderThan };
  return change(surroundings, flags, (controls) =>
    surroundings.registry.purge({ select, dryRun: flags.dryRun }, controls),
  );
};

export const shrink: Command = (surroundings, ids, flags) => {
  const request = { select: refsOf(ids, flags), dryRun: flags.dryRun, caller: {} };
  return change(surroundings, flags, (controls) => surroundings.registry.shrink(request, controls));
};
