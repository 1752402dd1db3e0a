import { movesHold } from '../support/move-faults';
import { MOVABLE } from '../support/moving';
import { FAILED_CHANGE, FAILURES } from '../support/sweep';

movesHold(
  MOVABLE.filter((agent) => agent !== 'claude-code'),
  FAILED_CHANGE,
);
// A failed flush, or a disk that has gone, hits every agent alike. This one has most kinds of step.
movesHold(['claude-code'], FAILURES);
