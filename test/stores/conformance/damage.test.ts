import { survivesDamage } from '../../support/damage';
import { forEveryAgent } from '../../support/subjects';

forEveryAgent('a damaged session', ({ build, inDatabase }) => {
  if (!inDatabase) survivesDamage(build);
});
