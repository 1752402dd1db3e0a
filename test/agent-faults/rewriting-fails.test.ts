import { rewritesHold } from '../support/rewrite-faults';
import { FAILURES } from '../support/sweep';

describe('rewriting', () => rewritesHold(FAILURES));
