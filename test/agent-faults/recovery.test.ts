import { staysWhole } from '../support/every-step';
import { forEveryAgent } from '../support/subjects';

forEveryAgent('a session', ({ build }) => staysWhole('recovery', build));
