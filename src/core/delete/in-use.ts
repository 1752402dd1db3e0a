import type { Caller } from '../../model/agent';
import type { Outcome } from '../../model/result';
import { holdersOf } from '../catalog/activity';
import { callerTest } from '../catalog/caller';
import { copyKey, type LiveEntry } from '../catalog/entry';
import type { Context } from '../context';
import type { Question } from '../controls';
import { failed, failedWith, RegistryError } from '../outcomes';
import { stopQuestion } from '../questions';

export interface InUseOptions {
  /** Lets the person be asked about a session that is open, or may be. */
  force?: boolean;
  /** Lets the person be asked about a session that is busy. */
  stopActivity?: boolean;
  /** Absent when a person makes the request directly. */
  caller?: Caller;
}

/** Decides what may be done about sessions in use, over the course of one delete. */
export class InUsePolicy {
  private readonly approvedUnseen = new Set<string>();

  private constructor(
    private readonly options: InUseOptions,
    private readonly platform: NodeJS.Platform,
    readonly isCallersOwn: (entry: LiveEntry) => boolean,
  ) {}

  static async create(
    context: Context,
    targets: readonly LiveEntry[],
    options: InUseOptions,
  ): Promise<InUsePolicy> {
    return new InUsePolicy(
      options,
      context.env.platform,
      await callerTest(context, targets, options.caller),
    );
  }

  /** Why the person is not even asked about this session. */
  refusal(entry: LiveEntry): Outcome | undefined {
    if (this.isCallersOwn(entry)) {
      const reason =
        'This request comes from inside that session. Delete it from outside once it has ended, or have delete_session do so with when_closed.';
      return failed(entry.session, 'session/delete-live', reason);
    }
    const { activity } = entry.session;
    if (activity === 'closed') return undefined;
    const holders = holdersOf(entry);
    const closeInstead = holders.find((holder) => holder.closeInstead)?.closeInstead;
    if (closeInstead) return refusedAsInUse(entry, closeInstead);
    if (activity !== 'unknown' && !holders.some((holder) => holder.stop))
      return refusedAsInUse(entry, 'Close it there first.');
    const isBusy = activity === 'busy';
    if (isBusy ? this.options.stopActivity : this.options.force) return undefined;
    const advice = isBusy
      ? 'Wait for it, or allow it to be stopped.'
      : 'Close it there, or delete with force.';
    return { ...refusedAsInUse(entry, advice), needs: isBusy ? 'stop_activity' : 'force' };
  }

  question(entries: readonly LiveEntry[]): Promise<Question> {
    const described = entries.map((entry) => {
      const fates = holdersOf(entry).map(({ stop, description }) =>
        stop ? `ends ${description}` : `may be open in ${description}`,
      );
      return { session: entry.session, fate: [entry.session.activity, ...fates].join(', ') };
    });
    const stops = entries.flatMap(holdersOf).flatMap(({ stop }) => stop ?? []);
    const killsAtOnce = this.platform === 'win32' && stops.some(({ by }) => by === 'signal');
    return stopQuestion(described, stops.length > 0, killsAtOnce);
  }

  /** Records the person's yes to `question(entries)`. */
  approve(entries: readonly LiveEntry[]): void {
    if (!this.options.force) return;
    for (const entry of entries) {
      if (holdersOf(entry).some(({ stop }) => !stop))
        this.approvedUnseen.add(copyKey(entry.session));
    }
  }

  /** Why a session must not move at this moment. */
  objection(entry: LiveEntry): RegistryError | undefined {
    const { activity } = entry.session;
    if (activity === 'closed') return undefined;
    const mustClose = holdersOf(entry).some((holder) => holder.closeInstead);
    if (activity === 'unknown' && !mustClose && this.approvedUnseen.has(copyKey(entry.session))) {
      return undefined;
    }
    return inUseError(entry, 'Nothing was moved. Try again once it is closed.');
  }
}

export function refusedAsInUse(entry: LiveEntry, advice: string): Outcome {
  return failedWith(entry.session, inUseError(entry, advice), 'session/delete-live');
}

function inUseError(entry: LiveEntry, advice: string): RegistryError {
  const { activity } = entry.session;
  const where = holdersOf(entry)
    .map((holder) => holder.description)
    .join(' and ');
  const state = activity === 'unknown' ? 'may be open' : `is ${activity}`;
  const code = activity === 'busy' ? 'session/delete-active' : 'session/delete-live';
  return new RegistryError(code, `It ${state} in ${where}. ${advice}`);
}
