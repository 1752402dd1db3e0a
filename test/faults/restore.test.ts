import { staysWhole } from '../support/every-step';
import { MOVED_KINDS } from '../support/kinds';
import { FAILURES } from '../support/sweep';

for (const [kind, build] of Object.entries(MOVED_KINDS))
  describe(`a part of the kind ${kind}`, () => staysWhole('restore', build, FAILURES));
