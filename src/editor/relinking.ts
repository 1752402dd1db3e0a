import type { Outcome, Result, Session } from '../model/result';
import { abbreviateHome } from '../system/environment';
import { namesBelow, topFolders } from '../system/moved-paths';
import { projectName } from '../system/paths';
import { countOf } from '../system/text';
import { Changes } from './changes';
import { forLabel } from './escape';
import { chooseFolder } from './folder-picker';
import { notify, subjectOf, type Actions } from './notifications';
import { showDetails } from './pages/details';
import { withControls } from './progress';
import { pickOne } from './quick-pick';
import type { Services } from './services';
import { openFolders } from './workspace';

/** Without `sessions`, it offers each project whose folder is gone. */
export async function relink(
  services: Services,
  sessions?: readonly Session[],
): Promise<Result | undefined> {
  const { registry, machine } = services;
  const from = await chooseProject(services, sessions ?? (await homeless(services)));
  if (from === undefined) return undefined;
  const likenesses = await withControls(() =>
    registry.likenesses({ from, candidates: openFolders().filter((each) => each !== from) }),
  );
  const to = await chooseFolder(machine, from, { suggested: likenesses });
  if (!to) return undefined;
  const changes = new Changes(services);
  const asked = (await services.model.live()).filter(({ cwd }) => namesBelow(from, cwd ?? ''));
  const result = await changes.run((controls) => registry.relink({ from, to }, controls), {
    asked,
  });
  const undo = async (): Promise<void> => {
    const { outcomes } = await changes.run(
      (controls) => registry.undo({ onlyRelink: true }, controls),
      { asked },
    );
    announceRelinked(services, outcomes, from);
  };
  announceRelinked(services, result.outcomes, to, { Undo: undo });
  return result;
}

async function homeless({ model }: Services): Promise<Session[]> {
  const live = await model.live();
  await model.projects.relearn(live);
  return live.filter((session) => model.projects.isGone(session));
}

async function chooseProject(
  services: Services,
  sessions: readonly Session[],
): Promise<string | undefined> {
  const folders = topFolders(sessions.flatMap(({ cwd }) => cwd ?? []));
  if (folders.length === 0)
    notify(services, 'Information', 'No session has a project whose folder is gone.');
  if (folders.length <= 1) return folders[0];
  const items = folders.sort().map((folder) => ({
    label: forLabel(projectName(folder)),
    description: countOf(
      sessions.filter(({ cwd }) => namesBelow(folder, cwd ?? '')).length,
      'session',
    ),
    detail: forLabel(abbreviateHome(services.machine, folder)),
    folder,
  }));
  return (await pickOne(items, { placeholder: 'Choose the project that has moved' }))?.[0]?.folder;
}

function announceRelinked(
  services: Services,
  outcomes: readonly Outcome[],
  folder: string,
  offers: Actions = {},
): void {
  const moved = outcomes.filter(({ outcome }) => outcome === 'relinked');
  if (moved.length === 0) return;
  const notable = moved.filter(({ remaining }) => remaining);
  const place = abbreviateHome(services.machine, folder);
  notify(services, 'Information', `Relinked ${subjectOf(moved)} to ${place}.`, {
    ...offers,
    ...(notable.length > 0 && { Details: () => showDetails(services, notable) }),
  });
}
