import { movesHold } from '../support/move-faults';
import { MOVABLE } from '../support/moving';
import { LASTING_FAILURE, ONE_FAILURE } from '../support/sweep';

movesHold(MOVABLE, ONE_FAILURE);
// A disk that has gone stops the core's clean-up alike for every agent. This one has most kinds of step.
movesHold(['claude-code'], LASTING_FAILURE);
