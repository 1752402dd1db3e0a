import assert from 'node:assert/strict';
import { newHome } from '../support/home';
import { keepsThePromises } from '../support/promises';
import { forEveryAgent, SUBJECTS } from '../support/subjects';

// With all agents present, so that none can take another's session for its own.
forEveryAgent('a session', (_, agent) => keepsThePromises(SUBJECTS[agent].build));

describe('the conformance suite', () => {
  it('has a subject for every agent', async () => {
    const { agents } = await newHome().registry().doctor();
    assert.deepEqual(
      Object.keys(SUBJECTS),
      agents.map(({ agent }) => agent),
    );
  });
});
