import { GatewayStore } from '../../fixtures/llm-gateway';
import { keepsThePromises } from '../../support/promises';

describe('llm-cli-gateway: a session in the file', () => {
  keepsThePromises(
    (home) => {
      const store = new GatewayStore(home);
      store.session('CANARY-other');
      const id = store.fullSession('CANARY-gone');
      store.session();
      return { id, canary: 'CANARY-gone', state: () => store.state() };
    },
    { hasOwnFiles: false },
  );
});
