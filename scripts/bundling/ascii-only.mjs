import fs from 'node:fs/promises';

const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/**
 * esbuild escapes all but the regular expressions. One character beyond ASCII there makes Node decode
 * the whole bundle slowly, and hold it at two bytes for each.
 */
export const asciiOnly = {
  name: 'ascii-only',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/, namespace: 'file' }, async ({ path }) => ({
      contents: (await fs.readFile(path, 'utf8')).replace(/[\u0080-\uffff]/g, escaped),
      loader: 'ts',
    }));
  },
};
