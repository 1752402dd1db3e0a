import { startPostgres, type PostgresServer } from '../../scripts/tools/postgres';
import { GatewayServer, PASSWORD } from '../fixtures/llm-gateway-server';
import { staysWhole } from '../support/every-step';
import type { TestHome } from '../support/home';
import { ANEW } from '../support/sweep';
import { tool } from '../support/tools';

describe('a part of the kind postgres', () => {
  let server: PostgresServer;
  before(async () => (server = await startPostgres(tool('postgres'), PASSWORD)));
  after(() => server.stop());

  function build(home: TestHome) {
    const gateway = new GatewayServer(home, server.port);
    const id = gateway.session('CANARY-gone');
    return { id, canary: 'CANARY-gone', state: () => gateway.state() };
  }

  // Each step builds its tables again, so the other faults are left to `agent-faults`.
  for (const operation of ['delete', 'restore', 'purge'] as const)
    staysWhole(operation, build, ANEW.LASTING_FAILURE);
});
