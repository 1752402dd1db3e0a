import { failing, movesHold } from '../support/move-faults';
import { MOVABLE } from '../support/moving';

movesHold('one step fails', failing(false), MOVABLE);
// A disk that has gone stops the core's clean-up alike for every agent. This one has most kinds of step.
movesHold('every step from one on fails', failing(true), ['claude-code']);
