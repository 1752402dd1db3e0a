import { movesHold } from '../support/move-faults';
import { MOVABLE } from '../support/moving';
import { KILLS } from '../support/sweep';

movesHold(MOVABLE, KILLS);
