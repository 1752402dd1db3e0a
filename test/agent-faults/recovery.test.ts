import { staysWhole } from '../support/every-step';
import { alone, forEveryAgent } from '../support/subjects';

forEveryAgent('a session', ({ build }, agent) => staysWhole('recovery', alone(agent, build)));
