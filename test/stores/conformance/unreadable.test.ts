import { needs } from '../../support/needs';
import { assertNeverBolder } from '../../support/never-bolder';
import { SCENES } from '../../support/scenes';
import { forEveryAgent } from '../../support/subjects';

forEveryAgent('any one file, folder, table or probe that is unreadable', (_, agent) => {
  for (const [store, build] of Object.entries(SCENES[agent]))
    it(`adds nothing to Clean Up and lifts no refusal, in ${store}`, async function () {
      // The scenes hold locks with `flock`, and give their processes the agents' names.
      needs('the flock program');
      this.timeout(900_000);
      await assertNeverBolder(agent, build);
    });
});
