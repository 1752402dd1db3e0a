import { CopilotStore } from '../../fixtures/copilot-cli';
import { byId, YES } from '../../support/answers';
import { newHome } from '../../support/home';
import { idleProcess } from '../../support/running';

/** A throw-away home with an empty Copilot CLI store, and a registry on it. */
export function copilotHome() {
  const home = newHome();
  const store = new CopilotStore(home.root);
  const registry = home.registry();
  return {
    home,
    store,
    registry,
    sessionOf: async (id: string) =>
      (await registry.list()).sessions.find(({ sessionId }) => sessionId === id),
    async purge(...ids: string[]) {
      const [outcome] = (await registry.delete({ select: byId(...ids), purge: true }, YES))
        .outcomes;
      if (outcome.outcome !== 'purged') throw new Error(JSON.stringify(outcome));
      return { ...outcome, named: outcome.remaining!.map(({ path }) => path).sort() };
    },
    runningCli: (...args: string[]) => idleProcess(home, { argv0: 'copilot', args }),
  };
}
