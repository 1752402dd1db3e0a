import assert from 'node:assert/strict';
import { parseJson } from '../../../src/system/json';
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

  it('reads exactly what JSON.parse reads, whichever character is lost or doubled', () => {
    const whole = String.raw`{"a\"": [1, "]\\", {"b": null}, []] ,"é":{ },"c":-1.5e3}`;
    for (const text of [whole, `[${whole} , true]`, '"text"', '[1]']) {
      for (let at = 0; at <= text.length; at++) {
        const [before, after] = [text.slice(0, at), text.slice(at + 1)];
        for (const each of [before, before + after, before + text.charAt(at).repeat(2) + after]) {
          const [document, value] = [new JsonDocument(each), parseJson(each)];
          assert.equal(document.readable, value !== undefined, each);
          const members = document.membersAt([])?.map((member) => JSON.parse(member.text));
          if (typeof value === 'object') assert.deepEqual(members, Object.values(value!), each);
        }
      }
    }
  });

  it('removes members, and keeps the bytes of the others', () => {
    const bytesOf = (...items: string[]) =>
      Buffer.from(`[\n\t${items.join(',\n\t')}\n]\n`, 'latin1');
    const document = new JsonDocument(bytesOf('1', '"not UTF-8: \xff"', '2.0', '3'));
    document.removeMembersAt([], (_, index) => index % 3 === 0);
    assert.deepEqual(document.bytes, bytesOf('"not UTF-8: \xff"', '2.0'));
  });

  it('keeps numbers that JavaScript would round', () => {
    const document = new JsonDocument('{"id":12345678901234567890,"list":[1.0,2]}');
    document.setMembersAt(['list'], document.membersAt(['list'])!.slice(0, 1));
    assert.equal(document.text, '{"id":12345678901234567890,"list":[1.0]}');
  });
});
