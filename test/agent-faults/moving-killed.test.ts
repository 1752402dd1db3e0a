import { killing, movesHold } from '../support/move-faults';
import { MOVABLE } from '../support/moving';

movesHold('the process is killed', killing, MOVABLE);
