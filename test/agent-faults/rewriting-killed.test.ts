import { REWRITE_KILLED, rewritesHold } from '../support/rewrite-faults';

describe('rewriting', () => rewritesHold(REWRITE_KILLED));
