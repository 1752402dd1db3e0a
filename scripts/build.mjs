import fs from 'node:fs';
import { build } from 'esbuild';
import { noticesFor } from './bundling/notices.mjs';
import { LIBRARIES, separateLibraries } from './bundling/separate-libraries.mjs';
import { sharedExternals } from './bundling/shared-externals.mjs';

// `sideEffects: false` in package.json lets a bundle leave out the files of which it uses nothing.
// Without it, the extension would carry much of the core for the sake of a few constants.
const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's UMD build hides its requires from a bundler.
  mainFields: ['module', 'main'],
  // `import()` of a file or a built-in would start Node's module loader, which is slow.
  supported: { 'dynamic-import': false },
  minify: true,
  metafile: true,
  sourcemap: true,
  logLevel: 'warning',
};
const own = { ...common, outdir: 'dist', plugins: [sharedExternals, separateLibraries] };

// So that no file of an earlier build is packaged.
fs.rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...own,
    entryPoints: {
      extension: 'src/extension.ts',
      worker: 'src/worker.ts',
      'lib-cli': 'src/cli-main.ts',
      'lib-scout': 'src/scout.ts',
    },
  }),
  build({ ...own, entryPoints: ['src/cli.ts'], banner: { js: '#!/usr/bin/env node' } }),
  // For the pages, which run in a browser.
  build({
    ...common,
    platform: 'browser',
    sourcemap: false,
    stdin: { contents: "import each from 'morphdom'; window.morphdom = each;", resolveDir: '.' },
    outfile: 'dist/lib-morphdom.js',
  }),
  ...Object.entries(LIBRARIES).map(([file, specifiers]) => {
    const contents = specifiers
      .map((each) => `exports['${each}'] = () => require('${each}');`)
      .join('\n');
    return build({ ...common, stdin: { contents, resolveDir: '.' }, outfile: `dist/${file}` });
  }),
]);
fs.writeFileSync('dist/NOTICES.txt', noticesFor(results));
fs.chmodSync('dist/cli.js', 0o755);
