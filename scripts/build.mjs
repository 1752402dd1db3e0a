import fs from 'node:fs';
import { build } from 'esbuild';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
  // jsonc-parser's UMD build hides its requires from a bundler.
  mainFields: ['module', 'main'],
  external: ['vscode'],
  minifySyntax: true,
  minifyWhitespace: true,
  sourcemap: true,
  logLevel: 'warning',
};

await Promise.all([
  build({ ...common, entryPoints: ['src/extension.ts', 'src/worker.ts'] }),
  build({ ...common, entryPoints: ['src/cli.ts'], banner: { js: '#!/usr/bin/env node' } }),
]);
fs.chmodSync('dist/cli.js', 0o755);
