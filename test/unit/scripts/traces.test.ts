import assert from 'node:assert/strict';
import zlib from 'node:zlib';
import { assertAllBelow, write } from '../../support/files';
import { newHome } from '../../support/home';

describe("the tests' search for traces", () => {
  it('sees into gzip, and into every frame of zstd', () => {
    const home = newHome();
    const text = `${'CANARY-gon '.repeat(200)}CANARY-gone`;
    const packed = {
      'a.gz': zlib.gzipSync(text),
      'b.zstd': Buffer.concat(['first frame', text].map((each) => zlib.zstdCompressSync(each))),
    };
    for (const bytes of Object.values(packed)) assert.ok(!bytes.includes('CANARY-gone'));
    const files = Object.entries(packed).map(([name, bytes]) => write(home.path(name), bytes));
    write(home.path('c.gz'), zlib.gzipSync('something else'));
    assert.deepEqual(home.traces('canary-gone').sort(), files);
  });

  it('does not pass for having found nothing', () => {
    assert.throws(() => assertAllBelow([], '/anywhere'), /nothing was found/);
  });
});
