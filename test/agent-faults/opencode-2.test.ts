import { OPENCODE_2_SUBJECTS } from '../fixtures/opencode-2';
import { OPERATIONS, staysWhole } from '../support/every-step';
import { alone } from '../support/subjects';

for (const [name, build] of Object.entries(OPENCODE_2_SUBJECTS)) {
  describe(`opencode: a session of OpenCode 2, ${name}`, () => {
    for (const operation of OPERATIONS) staysWhole(operation, alone('opencode', build));
  });
}
