import assert from 'node:assert/strict';
import { sieveFor } from '../../../src/core/parts/selector';
import type { Selector } from '../../../src/model/part';

describe("a selector's sieve", () => {
  const passes = (where: Selector, line: string) => sieveFor([where])(Buffer.from(line));

  it("rejects another session's line", () => {
    assert.equal(passes({ id: ['own-1'] }, '{"id":"other-2"}'), false);
  });

  it('passes its own, however JSON spells it', () => {
    assert.ok(passes({ id: ['own-1'] }, '{"id":"own-1"}'));
    assert.ok(passes({ id: ['own-1'] }, String.raw`{"id":"own\u002d1"}`));
    assert.ok(passes({ id: ['a/b'] }, String.raw`{"id":"a\/b"}`));
    assert.ok(passes({ '#text': ['0123abcd'] }, '{"text":"Any prompt may have that digest"}'));
  });
});
