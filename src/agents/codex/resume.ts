import type { Resumption } from '../../core/conversation';
import { pathFromVariable, type Machine } from '../../system/environment';
import type { CodexSession } from './list';
import { defaultStore, mainStore } from './places';

export function resumptionOf(machine: Machine, session: CodexSession): Resumption {
  const { sessionId, labels, store } = session;
  if (labels?.includes('archived'))
    return { advice: `It is archived. First run: codex unarchive ${sessionId}` };
  const isMain = store.root === mainStore(machine);
  const databases = isMain ? pathFromVariable(machine, 'CODEX_SQLITE_HOME') : undefined;
  const variables = {
    ...(!(isMain && store.root === defaultStore(machine)) && { CODEX_HOME: store.root }),
    ...(databases && { CODEX_SQLITE_HOME: databases }),
  };
  return {
    program: 'codex',
    args: ['resume', sessionId],
    ...(Object.keys(variables).length > 0 && { variables }),
  };
}
