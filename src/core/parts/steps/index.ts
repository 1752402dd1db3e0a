import type { Step } from '../../../model/moving';
import { groupBy } from '../../../system/collections';
import { firstDifference } from '../../../system/move';
import type { Boundary } from '../../../system/paths';
import type { PartScope } from '../kind';
import { makeFile, move, replace } from './in-files';
import { moveEntries, setPaths } from './in-records';
import { addRows, update } from './in-rows';
import type { Handler, Taken } from './taken';

/** In the order in which they are taken: a session's records first, and then its files. */
const HANDLERS: { [S in Step as S['does']]: Handler<S> } = {
  'make-file': makeFile,
  'add-row': addRows,
  'set-path': setPaths,
  'move-entries': moveEntries,
  move,
  replace,
  update,
};
const ORDER = Object.keys(HANDLERS) as Step['does'][];

export interface StepFailure {
  error: unknown;
  /** All that its steps had done has been taken back. */
  isUndone: boolean;
}

export function pathOf(step: Step): string {
  return 'part' in step ? step.part.path : step.path;
}

export function targetOf(step: Step): string | undefined {
  return step.does === 'move' || step.does === 'move-entries' ? step.to : undefined;
}

/** Throws if a step would leave the boundary, or has something in its way. */
export async function checkSteps(steps: readonly Step[], boundary: Boundary): Promise<void> {
  for (const step of steps) {
    for (const place of [pathOf(step), targetOf(step) ?? []].flat())
      if (!(await boundary[step.does === 'move' ? 'holdsEntry' : 'holdsContent'](place)))
        throw new Error(`${place} lies behind a link out of the store`);
  }
}

/** The first place that a move would have to overwrite. */
export async function obstacleTo(steps: readonly Step[]): Promise<string | undefined> {
  for (const step of steps) {
    const place = step.does === 'move' && (await firstDifference(step.path, step.to));
    if (place) return place;
  }
  return undefined;
}

/**
 * Takes the steps of a batch, touching each shared file once. An owner that fails drops out and, with
 * `undoOnFailure`, has its steps taken back.
 */
export async function takeSteps<Owner>(
  scope: PartScope,
  plans: ReadonlyMap<Owner, readonly Step[]>,
  { undoOnFailure = true } = {},
): Promise<Map<Owner, StepFailure>> {
  const undos = new Map([...plans.keys()].map((owner): [Owner, Step[]] => [owner, []]));
  const errors = await run(scope, ORDER, plans, undos);
  const reverse = new Map(
    [...errors.keys()].map((owner) => [owner, undos.get(owner)?.toReversed() ?? []]),
  );
  const stuck = undoOnFailure ? await run(scope, ORDER.toReversed(), reverse) : errors;
  return new Map(
    [...errors].map(([owner, error]) => [owner, { error, isUndone: !stuck.has(owner) }]),
  );
}

async function run<Owner>(
  scope: PartScope,
  order: readonly Step['does'][],
  plans: ReadonlyMap<Owner, readonly Step[]>,
  undos?: ReadonlyMap<Owner, Step[]>,
): Promise<Map<Owner, unknown>> {
  const errors = new Map<Owner, unknown>();
  for (const does of order) {
    const due = [...plans].flatMap(([owner, steps]) =>
      steps.flatMap((step) =>
        step.does === does && targetOf(step) !== pathOf(step)
          ? { owner, step, undo: undos?.get(owner) ?? [] }
          : [],
      ),
    );
    const isShared = does !== 'move' && does !== 'replace';
    const keyOf = ({ step }: Taken): unknown =>
      isShared ? JSON.stringify([pathOf(step), targetOf(step)]) : step;
    for (const group of groupBy(due, keyOf).values()) {
      const going = group.filter(({ owner }) => !errors.has(owner));
      const [first, ...rest] = going;
      if (!first) continue;
      await (HANDLERS[does] as Handler<Step>)([first, ...rest], scope).catch((error: unknown) => {
        for (const { owner } of going) errors.set(owner, error);
      });
    }
  }
  return errors;
}
