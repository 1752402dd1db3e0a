import type { Step } from '../../../model/moving';
import type { PartScope } from '../kind';

export type StepOf<Does extends Step['does']> = Extract<Step, { does: Does }>;

export interface Taken<S extends Step = Step> {
  step: S;
  /** Gets what takes the step back before it begins, since one that fails may be half done. */
  undo: Step[];
}

/** Gets all the steps of one kind that share a file, or else one step. */
export type Handler<S extends Step> = (
  group: readonly [Taken<S>, ...Taken<S>[]],
  scope: PartScope,
) => Promise<void>;
