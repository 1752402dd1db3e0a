import path from 'node:path';
import type { Postponement, Removal } from '../../model/agent';
import { takesLongToClear } from '../../system/sqlite/remnants';
import type { AgentDescription } from '../kit/description';
import { signsOfUse } from './activity';
import { asides } from './asides';
import type { Distribution } from './distribution';
import { report } from './doctor';
import { footprints } from './footprint';
import { holdBack } from './hold-back';
import { infoFolders } from './json-layouts';
import { leftovers } from './leftovers';
import { list } from './list';
import { boundary, historyOf, openStore, storeOf, xdgFolder, type OpenCodeStore } from './places';
import { findOpenCode } from './processes';
import { messages } from './reader';
import { resume } from './resumption';
import type { OpenCodeSession } from './session';
import { unseal } from './signed-parts';
import { isTabsFile } from './tabs';
import { outputsInUse } from './tool-output';
import { traces } from './traces';

/** All that OpenCode and the programs built from it have in common. */
export function descriptionOf(distribution: Distribution): AgentDescription<OpenCodeSession> {
  return {
    id: distribution.id,
    name: distribution.name,
    store: {
      folders: (env) => [xdgFolder({ env, distribution }, 'XDG_DATA_HOME', 'share')],
      folderOf: storeOf,
      open: (store) => openStore({ ...store, distribution }),
      sessionPlaces: ({ folder, chosenDatabase }) => [folder, ...[chosenDatabase ?? []].flat()],
      boundary,
      watched: async (store) => [
        store.folder,
        ...(await infoFolders(store).catch(() => [])),
        ...(store.chosenDatabase ? [path.dirname(store.chosenDatabase)] : []),
      ],
      report,
    },
    list,
    footprints,
    signsOfUse,
    traces,
    messages,
    asides,
    leftovers,
    can: (stores) => ({
      resume,
      rename: ({ sessionId: id, mainRows }, title) =>
        mainRows.map(({ file, table }) => ({
          kind: 'update',
          path: file,
          table,
          set: { title },
          where: { id },
        })),
      redact: { unseal },
      holdBack,
      shareFiles: (files, live) => outputsInUse(stores, files, live),
      postpone: (removal) => postpone(stores[0], removal),
    }),
  };
}

async function postpone(
  store: OpenCodeStore,
  { path, isSlow }: Removal,
): Promise<Postponement | undefined> {
  const { name, command } = store.distribution;
  if (path === historyOf(store) || isTabsFile(path)) {
    const hasTerminal = (await findOpenCode(store)).some(({ role }) => role === 'terminal');
    const reason = `a running ${name} may write its ${isTabsFile(path) ? 'tabs' : 'prompt history'} back from memory`;
    return hasTerminal ? { reason } : undefined;
  }
  const running = isSlow && takesLongToClear(path) ? await findOpenCode(store) : [];
  if (running.length === 0) return undefined;
  const how = running.some(({ role }) => role === 'service')
    ? ` (\`${command} service stop\`)`
    : '';
  return {
    reason: `a database this large is cleared once ${name} has quit${how}`,
    leaveUntouched: true,
  };
}
