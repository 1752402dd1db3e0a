import { isDone, mayProceed } from '../core/outcomes';
import { countOf } from '../system/text';
import { Changes } from './changes';
import { notifyError } from './notifications';
import type { ChecklistGroup, ChecklistPage } from './pages/checklist';
import { askForDays } from './pickers';
import { withControls } from './progress';
import { relink } from './relinking';
import { shrink } from './rewriting';
import type { Services } from './services';

const DAYS = 'cleanUpDays';
const LINKS: Record<string, ChecklistGroup['link']> = {
  old: { action: 'days', label: 'Change the days…' },
  'project-gone': { action: 'relink', label: 'Relink Project…' },
};

export async function offerTidying(services: Services, page: ChecklistPage): Promise<void> {
  const memory = services.extension.globalState;
  const { groups, olderThanDays, spared, warnings } = await withControls(() =>
    services.registry.suggest({ olderThanDays: memory.get(DAYS) }),
  );
  services.model.sizes.adopt(groups.flatMap(({ sessions }) => sessions));
  const changeDays = async (): Promise<void> => {
    const days = await askForDays(
      'Suggest sessions unused for more than this many days',
      olderThanDays,
      1,
    );
    if (days === undefined) return;
    await memory.update(DAYS, days);
    await offerTidying(services, page);
  };
  const shrinkable = groups.flatMap(({ sessions }) => sessions.filter((each) => each.shrinkable));
  const checklist = {
    title: 'Clean Up',
    action: 'Move to Trash…',
    warnings,
    notes: [
      'Ticked sessions go to the Trash, and can be restored. Empty the Trash to free their space.',
      spared.pinned > 0 && `Skipped because pinned: ${countOf(spared.pinned, 'session')}.`,
      spared.inUse > 0 && `Skipped because in use: ${countOf(spared.inUse, 'session')}.`,
    ],
    groups: groups.map(({ id, title, explanation, preselected, sessions }) => ({
      title,
      explanation,
      ticked: preselected,
      link: sessions.length > 0 || id === 'old' ? LINKS[id] : undefined,
      rows: sessions.map((session) => {
        const link = session.shrinkable && {
          action: `shrink ${shrinkable.indexOf(session)}`,
          label: 'Shrink…',
        };
        return { session, link };
      }),
    })),
  };
  page.show(checklist, async (action, ticked) => {
    try {
      if (action === 'days') return await changeDays().then(() => false);
      if (action === 'relink') {
        const homeless = groups.find(({ id }) => id === 'project-gone')?.sessions;
        if ((await relink(services, homeless))?.outcomes.some(isDone))
          await offerTidying(services, page);
        return false;
      }
      const large = action.startsWith('shrink') && shrinkable[Number(action.split(' ')[1])];
      if (large) {
        if ((await shrink(services, [large])).outcomes.some(isDone))
          await offerTidying(services, page);
        return false;
      }
      const changes = new Changes(services);
      const offers = { 'Empty Trash…': () => changes.emptyTrash() };
      const { confirmation } = await changes.delete(ticked, { asGroup: true, offers });
      return mayProceed(confirmation);
    } catch (error) {
      notifyError(services, error);
      return false;
    }
  });
}
