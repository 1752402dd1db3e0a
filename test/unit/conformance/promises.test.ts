import assert from 'node:assert/strict';
import { newHome } from '../../support/home';
import { keepsThePromises } from '../../support/promises';
import { forEveryAgent, SUBJECTS } from '../../support/subjects';

forEveryAgent('a session', ({ build }) => keepsThePromises(build));

describe('the conformance suite', () => {
  it('has a subject for every agent', async () => {
    const { agents } = await newHome().registry().doctor();
    assert.deepEqual(
      Object.keys(SUBJECTS),
      agents.map(({ agent }) => agent),
    );
  });
});
