import { staysWhole } from '../support/every-step';
import { manyRows } from '../support/kinds';
import { LASTING_FAILURE } from '../support/sweep';

describe('rows that take several transactions', () => {
  staysWhole('delete', manyRows, LASTING_FAILURE);
  staysWhole('restore', manyRows, LASTING_FAILURE);
});
