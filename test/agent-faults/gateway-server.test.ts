import { startPostgres, type PostgresServer } from '../../scripts/tools/postgres';
import { PASSWORD } from '../fixtures/llm-gateway-server';
import { OPERATIONS, staysWhole } from '../support/every-step';
import { gatewayOnServer } from '../support/subjects';
import { ANEW } from '../support/sweep';
import { tool } from '../support/tools';

describe('llm-gateway: a session on a PostgreSQL server', () => {
  let server: PostgresServer;
  before(async () => (server = await startPostgres(tool('postgres'), PASSWORD)));
  after(() => server.stop());

  for (const operation of OPERATIONS)
    staysWhole(operation, (home) => gatewayOnServer(home, server.port), {
      ...ANEW.ONE_FAILURE,
      ...ANEW.KILLS,
    });
});
