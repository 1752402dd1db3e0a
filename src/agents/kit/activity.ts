import { combineUse, type Holder, type InUse } from '../../model/activity';
import { groupBy } from '../../system/collections';
import { known } from '../../system/look';
import type { ProcessInfo } from '../../system/processes/table';
import type { AgentDescription, SessionIn, Sign } from './description';

/** Combines each session's signs of use. Where they cannot be read, no session is closed. */
export async function readActivity<S extends SessionIn>(
  description: AgentDescription<S>,
  sessions: readonly S[],
): Promise<Map<S, InUse>> {
  const inUse = new Map<S, InUse>();
  for (const [store, own] of groupBy(sessions, (session) => session.store)) {
    const found = await known(() => description.signsOfUse(store, own));
    const unseen = (reason: string): Sign<S>[] => {
      const holder = {
        description: `${description.name}, whose signs of use cannot be read (${reason})`,
      };
      return own.map((session) => ({ session, activity: 'unknown', holder }));
    };
    const signs = found.is === 'yes' ? found.value : unseen(found.reason);
    for (const [session, its] of groupBy(signs, (sign) => sign.session)) {
      const use = combineUse(its.map(({ activity, holder }) => ({ activity, holders: [holder] })));
      if (use) inUse.set(session, use);
    }
  }
  return inUse;
}

/** A sign as a lock or a pid file gives it, which names its session by id. */
export type SignById = Omit<Sign<never>, 'session'> & { sessionId: string | undefined };

export function signsFor<S extends SessionIn>(
  sessions: readonly S[],
  signs: readonly SignById[],
): Sign<S>[] {
  if (signs.length === 0) return [];
  const byId = groupBy(signs, ({ sessionId }) => sessionId);
  return sessions.flatMap(
    (session) => byId.get(session.sessionId)?.map((sign) => ({ ...sign, session })) ?? [],
  );
}

export function holderOf(name: string, process: ProcessInfo): Holder {
  return { description: `${name} (pid ${process.pid})`, process };
}
