import { rewritesHold } from '../support/rewrite-faults';
import { KILLS } from '../support/sweep';

describe('rewriting', () => rewritesHold(KILLS));
