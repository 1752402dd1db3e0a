import { REWRITE_FAILURES, rewritesHold } from '../support/rewrite-faults';

describe('rewriting', () => rewritesHold(REWRITE_FAILURES));
