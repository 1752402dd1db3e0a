import path from 'node:path';
import type { Resumption } from '../../model/message';
import { databasesOf, defaultDatabaseOf, mainDatabaseOf, usualFolder } from './places';
import type { OpenCodeSession } from './session';

export async function resume(session: OpenCodeSession): Promise<Resumption> {
  const { sessionId, store, newestDatabase } = session;
  const { name, command, databaseVariable } = store.distribution;
  const onlyFiles = `It exists only in the JSON files of an older ${name}.`;
  if (!newestDatabase && (await databasesOf(store)).length > 0)
    return { advice: `${onlyFiles} A release with a database does not read them.` };
  if (session.isUnmigrated)
    return {
      advice: `Only ${name} 1.x has it: run \`${command} --session ${sessionId}\` with that release. ${name} 2 would begin an empty session under its id.`,
    };
  // `XDG_DATA_HOME` can only name a folder's parent.
  const isNamable = path.basename(store.folder) === command;
  if (!newestDatabase && !isNamable)
    return { advice: `${onlyFiles} That reads only a data folder named ${command}.` };
  const variables: Record<string, string> = {};
  const isUsual = store.origin === 'main' && store.folder === usualFolder(store);
  if (isNamable && !isUsual) variables.XDG_DATA_HOME = path.dirname(store.folder);
  // The terminal may inherit a variable that names another.
  const isFound =
    isNamable && newestDatabase === mainDatabaseOf(store) && !store.env.variables[databaseVariable];
  if (newestDatabase && !isFound) variables[databaseVariable] = newestDatabase;
  // OpenCode 2's service keeps the database that it began with, whatever a client's variables say.
  const needsOwnServer =
    newestDatabase !== defaultDatabaseOf(store) &&
    session.mainRows.some(({ file, table }) => file === newestDatabase && table === 'session_v2');
  return {
    program: command,
    args: [...(needsOwnServer ? ['--standalone'] : []), '--session', sessionId],
    ...(Object.keys(variables).length > 0 && { variables }),
  };
}
