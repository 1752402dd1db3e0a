import assert from 'node:assert/strict';
import { isNetworkPath } from '../../../src/system/paths';

describe('a network path', () => {
  it('is a share or a device in any spelling, and never a drive', () => {
    const remote = ['\\\\host\\share', '//host/share', '\\\\?\\UNC\\host\\share', '\\\\.\\pipe\\x'];
    const local = ['C:\\shop', '\\\\?\\C:\\shop', '/work/shop'];
    assert.deepEqual([...remote, ...local].filter(isNetworkPath), remote);
  });
});
