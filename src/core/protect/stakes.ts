import type { AtRisk, Session } from '../../model/result';
import { groupBy, sum } from '../../system/collections';
import { DAY_MS } from '../../system/time';
import { readCatalog, topLevel } from '../catalog/catalog';
import type { Entry } from '../catalog/entry';
import { measureWhole } from '../catalog/footprints';
import type { SafetyNet } from '../config-keys';
import type { Context } from '../context';
import { describeLosses, describeRisk } from '../wording';
import { describeShortfall, measureCopies, readShortfall, RECORD_BYTES } from './limit';
import { sweepChoicesOf } from './sweeps';

const HORIZON_MS = 30 * DAY_MS;
/** Text packs at least this well. Images do not. */
const PACKS_TO = 1 / 3;

/** What a person needs in order to choose how sessions are protected. */
export interface Stakes {
  safetyNet: SafetyNet;
  limitBytes: number;
  copies: { sessions: number; bytes: number };
  /** The live sessions that have no copy, and about what their copies would take. */
  unprotected: { sessions: number; copyBytes: number };
  noRoom?: string;
  /** The agents that erase sessions by themselves, or that we have kept from it. `sessions` go within 30 days. */
  sweeps: (AtRisk & { unprotected: number; canStop: boolean; canUndo: boolean })[];
  warnings: string[];
}

function isSweptSoon({ env }: Context, { stored }: Entry): boolean {
  return (stored?.sweep?.at ?? Infinity) - env.now().getTime() <= HORIZON_MS;
}

function byAgent(entries: readonly Entry[]): AtRisk[] {
  return [...groupBy(entries, ({ session }) => session.agent)].map(([agent, own]) => ({
    agent,
    agentName: own[0]?.session.agentName ?? agent,
    sessions: own.length,
  }));
}

/** Within 30 days. */
export function atRiskAmong(context: Context, entries: readonly Entry[]): AtRisk[] {
  return byAgent(
    entries.filter((entry) => !entry.session.protected && isSweptSoon(context, entry)),
  );
}

/** Warnings for a terminal, which has no notifications. */
export async function adviceOn(
  context: Context,
  entries: readonly Entry[],
  vanished: readonly Session[],
): Promise<string[]> {
  const expiring = byAgent(entries.filter(({ session }) => session.sweepsAt && !session.protected));
  const noRoom =
    context.config.safetyNet !== 'off' && describeShortfall(context, await readShortfall(context));
  return [
    ...describeLosses(vanished),
    ...expiring.map(
      (each) =>
        `${describeRisk(each, 'within 7 days')} ${each.sessions === 1 ? 'It has' : 'They have'} no safety copy: see session-registry protect --help.`,
    ),
    ...(noRoom ? [noRoom] : []),
  ];
}

export async function weighStakes(context: Context): Promise<Stakes> {
  const catalog = await readCatalog(context);
  const live = topLevel(catalog);
  const unprotected = live.filter(({ session }) => !session.protected);
  await measureWhole(context, catalog, unprotected);
  const { sessions, bytes } = await measureCopies(context);
  const sweeps = context.agents.flatMap((agent) => {
    const swept = live.filter((entry) => entry.agent === agent && isSweptSoon(context, entry));
    const choices = sweepChoicesOf(context, agent);
    if (swept.length === 0 && !choices.canUndo) return [];
    const counts = {
      sessions: swept.length,
      unprotected: swept.filter(({ session }) => !session.protected).length,
    };
    return { agent: agent.id, agentName: agent.name, ...counts, ...choices };
  });
  return {
    safetyNet: context.config.safetyNet,
    limitBytes: context.config.safetyNetLimitMB * 1e6,
    copies: { sessions, bytes: sum(Object.values(bytes)) },
    unprotected: {
      sessions: unprotected.length,
      copyBytes: Math.round(
        sum(unprotected.map(({ session }) => RECORD_BYTES + PACKS_TO * session.bytes)),
      ),
    },
    noRoom: describeShortfall(context, await readShortfall(context)),
    sweeps,
    warnings: [...context.warnings],
  };
}
