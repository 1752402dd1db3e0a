import assert from 'node:assert/strict';
import { JsonDocument } from '../../../src/system/json-document';

describe('JsonDocument', () => {
  const value = { before: 1, list: [{ a: 1 }, 'two'], map: { x: [1], y: null } };
  const spellings = {
    compact: JSON.stringify(value),
    indented: `${JSON.stringify(value, null, 2)}\n`,
    'tabs, CRLF and a BOM': `\ufeff${JSON.stringify(value, null, '\t').replaceAll('\n', '\r\n')}`,
  };
  for (const [name, text] of Object.entries(spellings)) {
    it(`empties and refills a container byte for byte: ${name}`, () => {
      for (const key of ['list', 'map']) {
        const document = new JsonDocument(text);
        const members = document.membersAt([key])!;
        document.setMembersAt([key], []);
        assert.deepEqual(Object.keys(JSON.parse(document.text.trim())[key]), []);
        document.setMembersAt([key], members);
        assert.equal(document.text, text);
      }
    });
  }

  it('keeps numbers that JavaScript would round', () => {
    const document = new JsonDocument('{"id":12345678901234567890,"list":[1.0,2]}');
    document.setMembersAt(['list'], document.membersAt(['list'])!.slice(0, 1));
    assert.equal(document.text, '{"id":12345678901234567890,"list":[1.0]}');
  });
});
