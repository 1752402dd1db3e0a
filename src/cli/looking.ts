import type { SessionState } from '../model/result';
import { withMaskedTitles } from '../system/masking';
import { countOf, oneLine } from '../system/text';
import { textFitter, views } from './print';
import { withProgress } from './progress';
import { filterOf, onlyRefOf } from './selection';
import { EXIT, type Command, type Flags } from './surroundings';

export const list: Command = async (surroundings, _ids, flags) => {
  const { sort, limit, trash } = flags;
  const request = {
    ...filterOf(flags),
    state: stateOf(flags),
    sort,
    limit,
    caller: {},
    advise: true,
  };
  const listing = await withMaskedTitles(await surroundings.registry.list(request));
  const { sessions, total, warnings } = listing;
  const text = async (): Promise<string[]> => {
    // A deletion id, since a session may be in the trash twice.
    if (flags.ids) return sessions.map((each) => oneLine(each.deletionId ?? each.sessionId));
    if (total === 0) return [trash ? 'No sessions in the trash.' : 'No sessions found.'];
    const more = total > sessions.length ? [`And ${total - sessions.length} more.`] : [];
    return [...(await views()).sessionTable(sessions, surroundings), ...more];
  };
  return { status: EXIT.done, json: listing, text, notes: warnings };
};

export const show: Command = async (surroundings, ids, flags) => {
  const detail = await withMaskedTitles(await surroundings.registry.show(onlyRefOf(ids, flags)));
  return {
    status: EXIT.done,
    json: detail,
    text: async () => (await views()).detailView(detail, surroundings),
  };
};

export const search: Command = async (surroundings, [text = ''], flags) => {
  const { output } = surroundings.terminal;
  const view = flags.json ? undefined : await views();
  const fit = await textFitter(output);
  const { allWords, limit } = flags;
  const request = { ...filterOf(flags), text, allWords, limit, state: stateOf(flags), caller: {} };
  const result = await surroundings.registry.search(
    { ...request, mask: true },
    { found: (hit) => view && output.write(fit(view.hitView(hit, surroundings))) },
  );
  const summary = `Found in ${countOf(result.total, 'session')}${flags.trash ? ' in the trash' : ''}.`;
  return { status: EXIT.done, json: result, text: () => [summary], notes: result.warnings };
};

export const storage: Command = async (surroundings, _ids, flags) => {
  const { registry, terminal } = surroundings;
  const found = await withMaskedTitles(
    await withProgress(terminal, () => registry.storage(filterOf(flags))),
  );
  const text = async (): Promise<string[]> =>
    (await import('./storage-view')).storageView(found, surroundings);
  return { status: EXIT.done, json: found, text, notes: found.warnings };
};

export const doctor: Command = async ({ registry, terminal }) => {
  const diagnosis = await withProgress(terminal, () => registry.doctor());
  const status = diagnosis.healthy ? EXIT.done : EXIT.partlyDone;
  return { status, json: diagnosis, text: async () => (await views()).diagnosisView(diagnosis) };
};

function stateOf({ trash }: Flags): SessionState {
  return trash ? 'tombstoned' : 'live';
}
