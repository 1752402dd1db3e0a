import assert from 'node:assert/strict';
import { projectKey } from '../../../src/system/paths';

describe('a project’s key', () => {
  const folders = [
    [
      'C:\\Work\\shop',
      'c:/work/shop/',
      '\\\\?\\C:\\Work\\shop',
      '//?/C:/Work/shop',
      '/c:/Work/shop',
      'C:\\\\Work\\\\shop',
    ],
    ['\\\\host\\share\\shop', '\\\\?\\UNC\\Host\\share\\shop', '//host/share/shop'],
    ['/work/shop', '/work/shop/'],
    ['/work/Shop'],
    ['/host/share/shop'],
  ];

  it('is one however Windows spells the folder, and differs between folders', () => {
    const keys = folders.map((spellings) => [...new Set(spellings.map(projectKey))]);
    assert.deepEqual(
      keys.filter(({ length }) => length > 1),
      [],
    );
    assert.equal(new Set(keys.flat()).size, folders.length);
  });
});
