import { mayProceed, RegistryError } from '../core/outcomes';
import type { ProtectResult } from '../core/protect/protect';
import { describeLosses, describeSweepChange } from '../core/wording';
import { withMaskedTitles } from '../system/masking';
import { countOf, formatBytes } from '../system/text';
import { withControls } from './change';
import { views } from './print';
import { EXIT, type Command, type Flags, type Report, type Surroundings } from './surroundings';

const WHICH = { off: 'no session', pinned: 'pinned sessions', all: 'all sessions' };

export const protect: Command = async (surroundings, _ids, flags) => {
  const { registry } = surroundings;
  const { dryRun, net, stopSweep, restoreSweep } = flags;
  const agent = stopSweep ?? restoreSweep;
  if (agent !== undefined) return changeSweep(surroundings, flags, agent);
  if (net && dryRun)
    throw new RegistryError('registry/bad-request', '--net changes a setting, and has no dry run.');
  if (net) await registry.configure({ key: 'safetyNet', value: net });
  const result = await withMaskedTitles(
    await withControls(surroundings, flags, (controls) => registry.protect({ dryRun }, controls)),
  );
  const { planned, left, copied, warnings } = result;
  const text = async (): Promise<string[]> => {
    if (!planned) return summaryOf(result);
    if (planned.length === 0) return ['Dry run. The safety copies are up to date.'];
    return ['Dry run. This would copy:', ...(await views()).sessionTable(planned, surroundings)];
  };
  const partly = copied > 0 || result.sessions > 0 ? EXIT.partlyDone : EXIT.nothingDone;
  return {
    status: planned || left + warnings.length === 0 ? EXIT.done : partly,
    json: result,
    text,
    notes: warnings,
  };
};

function summaryOf({
  safetyNet,
  sessions,
  bytes,
  copied,
  removed,
  left,
  trashed,
}: ProtectResult): string[] {
  const changes = [
    copied > 0 && `${copied} made or updated`,
    removed > 0 && `${removed} removed`,
    left > 0 && `${left} still to do`,
  ].filter(Boolean);
  return [
    ...describeLosses(trashed),
    `Protected: ${countOf(sessions, 'session')}, in ${formatBytes(bytes)}.${changes.length > 0 ? ` Copies: ${changes.join(', ')}.` : ''}`,
    `The safety net is for ${WHICH[safetyNet]}.${safetyNet === 'all' ? '' : ' For all, add --net all.'}`,
  ];
}

async function changeSweep(
  surroundings: Surroundings,
  flags: Flags,
  agent: string,
): Promise<Report> {
  const request = { agent, stop: flags.stopSweep !== undefined, dryRun: flags.dryRun };
  const result = await withControls(surroundings, flags, (controls) =>
    surroundings.registry.changeSweep(request, controls),
  );
  const { confirmation, changes } = result;
  const lines = changes.map(describeSweepChange);
  const text = (): string[] => {
    if (changes.length === 0) return ['There is no setting to change.'];
    if (flags.dryRun) return ['Dry run.', ...lines];
    if (confirmation === 'accepted') return [...lines, 'Done.'];
    return confirmation === 'unavailable'
      ? [...lines, 'Nothing was changed: there is no terminal to ask on. To agree, add --yes.']
      : ['Nothing was changed.'];
  };
  return { status: mayProceed(confirmation) ? EXIT.done : EXIT.nothingDone, json: result, text };
}
