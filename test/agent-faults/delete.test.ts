import { staysWhole } from '../support/every-step';
import { alone, forEveryAgent } from '../support/subjects';

forEveryAgent('a session', ({ build }, agent) => staysWhole('delete', alone(agent, build)));
