import assert from 'node:assert/strict';
import { removeSetting } from '../../../src/connect/remove-setting';
import { read, write } from '../../support/files';
import { newHome } from '../../support/home';

describe('removing our server from settings', () => {
  const CASES: Record<string, [before: string, after: string]> = {
    'as the only one': ['{"mcp":{"ours":{"a":[1]}}}', '{"mcp":{}}'],
    'as the first': ['{"mcp":{"ours":1,"x":2}}', '{"mcp":{"x":2}}'],
    'as the last, after a comment': [
      '{"mcp": {\n  "x": 1, // mine, all mine\n  "ours": {\n    "a": 1\n  }\n}}',
      '{"mcp": {\n  "x": 1 // mine, all mine\n}}',
    ],
    'with a BOM, CRLF and a trailing comma': [
      '\ufeff{"mcp": {\r\n\t"x": 1e3,\r\n\t"ours": 2,\r\n\t/* off */\r\n}}',
      '\ufeff{"mcp": {\r\n\t"x": 1e3,\r\n\t/* off */\r\n}}',
    ],
    'when it is not there': ['{"ours": 1}', '{"ours": 1}'],
  };
  for (const [how, [before, after]] of Object.entries(CASES)) {
    it(`${how} changes nothing else`, async () => {
      const file = write(newHome().path('opencode.jsonc'), before);
      await removeSetting(file, ['mcp', 'ours']);
      assert.equal(read(file), after);
    });
  }
});
