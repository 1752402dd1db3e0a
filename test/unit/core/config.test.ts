import assert from 'node:assert/strict';
import { readConfig } from '../../../src/core/config';
import { byId } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { read, write } from '../../support/files';

describe('config.json', () => {
  const HAND_EDITED = '{\r\n  // my disk\r\n  "trashRoot": "~/bin", /* here */\r\n}\r\n';
  const encodings = {
    'UTF-8': Buffer.from(HAND_EDITED),
    'a BOM': Buffer.from(`\ufeff${HAND_EDITED}`),
    'UTF-16': Buffer.from(`\ufeff${HAND_EDITED}`, 'utf16le'),
  };
  for (const [name, bytes] of Object.entries(encodings)) {
    it(`may have comments, a trailing comma, ~ and ${name}`, async () => {
      const { home } = claudeHome();
      write(home.path('.session-registry', 'config.json'), bytes);
      assert.equal((await readConfig(home.env)).trashRoot, home.path('bin'));
    });
  }

  const broken: [string, RegExp][] = [
    ['{\n"trash": }', /line 2 is not valid JSON/],
    ['[]', /one JSON object/],
    ['{ "trash": "relative/path" }', /"trash" must be .*relative\/path/],
    ['{ "extraRoots": { "claude-code": "~/x" } }', /must be a list/],
  ];
  for (const [text, cause] of broken) {
    it(`stops changes, but not listings, for ${text.replace('\n', ' ')}`, async () => {
      const { home, store, registry } = claudeHome();
      const { id } = store.session();
      home.configure(text);
      await assert.rejects(registry.delete({ select: byId(id) }), {
        code: 'registry/bad-config',
        message: cause,
      });
      const { total, warnings } = await registry.list();
      assert.equal(total, 1);
      assert.match(warnings[0], /config\.json cannot be used/);
    });
  }

  it('changes one key and keeps comments and unknown keys; a bad value changes nothing', async () => {
    const { home, registry } = claudeHome();
    home.configure('{\n  // why\n  "future": 1\n}\n');
    await registry.configure({ key: 'trashRoot', value: '~/bin' });
    await assert.rejects(registry.configure({ key: 'trash', value: 7 }), /was not changed/);
    assert.equal(
      read(home.path('.session-registry', 'config.json')),
      '{\n  // why\n  "future": 1,\n  "trashRoot": "~/bin"\n}\n',
    );
  });
});
