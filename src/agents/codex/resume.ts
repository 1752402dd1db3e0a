import type { Resumption } from '../../model/message';
import type { CodexSession } from './list';
import { databaseVariable, usualStore } from './places';

export function resume({ sessionId, labels, store }: CodexSession): Resumption {
  if (labels?.includes('archived'))
    return { advice: `It is archived. First run: codex unarchive ${sessionId}` };
  const isUsual = store.origin === 'main' && store.folder === usualStore(store.env);
  const databases = databaseVariable(store);
  const variables = {
    ...(!isUsual && { CODEX_HOME: store.folder }),
    ...(databases && { CODEX_SQLITE_HOME: databases }),
  };
  return {
    program: 'codex',
    args: ['resume', sessionId],
    ...(Object.keys(variables).length > 0 && { variables }),
  };
}
