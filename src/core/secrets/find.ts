import type { Finding } from '../../model/result';
import { maskTitle } from '../../system/masking';
import { withoutPieces, type Secret } from '../../system/secrets/secret';
import { readCatalog, topLevel, type Catalog } from '../catalog/catalog';
import type { Entry } from '../catalog/entry';
import { withLeftovers } from '../catalog/leftovers';
import { selectAmong } from '../catalog/projects';
import { assertKnownAgent, newestFirst, type Filter } from '../catalog/select';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { ownSecrets } from './own-values';
import { Scan } from './scan';

export interface ScanRequest extends Filter {
  /** The person's own values, to look for besides what the rules recognise. */
  values?: string[];
}

export interface SecretScan {
  findings: Finding[];
  scanned: number;
  /** How many values were left out as false alarms. */
  dismissed: number;
  cancelled: boolean;
  warnings: string[];
}

/** A finding without its values, for whatever is printed or sent to a model. */
export function withoutValues({ secrets, ...finding }: Finding): Omit<Finding, 'secrets'> & {
  secrets: Pick<Secret, 'kind' | 'masked'>[];
} {
  return { ...finding, secrets: secrets.map(({ kind, masked }) => ({ kind, masked })) };
}

/** The live and trashed sessions that pass a filter, and what is left of others. `catalog` has those too. */
export async function entriesToScan(
  context: Context,
  catalog: Catalog,
  filter: Filter,
): Promise<Entry[]> {
  return newestFirst(
    await selectAmong(context, catalog, [...topLevel(catalog), ...catalog.trashed], filter),
  );
}

export async function scanForSecrets(
  context: Context,
  { values, ...filter }: ScanRequest,
  controls: Controls,
): Promise<SecretScan> {
  assertKnownAgent(context, filter);
  const own = ownSecrets(values);
  const agents = filter.agent === undefined ? undefined : [filter.agent];
  const catalog = await withLeftovers(context, await readCatalog(context, agents));
  const entries = await entriesToScan(context, catalog, filter);
  const scan = new Scan(context, controls, own);
  const findings: Finding[] = [];
  for await (const [{ session }, secrets] of scan.through(catalog, entries)) {
    const finding = {
      session: { ...session, title: await maskTitle(scan.finder.masked(session.title)) },
      secrets: withoutPieces(secrets),
      canRedact: context.agents.some(({ id, can }) => id === session.agent && can.redact),
    };
    findings.push(finding);
    controls.foundSecrets?.(finding);
  }
  return {
    findings,
    scanned: scan.scanned,
    dismissed: scan.dismissed.size,
    cancelled: controls.signal?.aborted ?? false,
    warnings: [...context.warnings],
  };
}
