import fs from 'node:fs';
import { build } from 'esbuild';

/** Large libraries get files of their own, so that a command that needs none never parses them. */
const LIBRARIES = {
  'lib-tools.js': [
    'zod',
    '@modelcontextprotocol/sdk/server/index.js',
    '@modelcontextprotocol/sdk/server/stdio.js',
    '@modelcontextprotocol/sdk/types.js',
  ],
  'lib-postgres.js': ['pg'],
  'lib-secrets.js': [
    '@secretlint/core',
    '@secretlint/profiler',
    '@secretlint/secretlint-rule-preset-recommend',
  ],
  'lib-markdown.js': ['markdown-it'],
  'lib-yaml.js': ['yaml'],
};

const fileOf = (specifier) =>
  Object.keys(LIBRARIES).find((file) => LIBRARIES[file].includes(specifier));

const separateLibraries = {
  name: 'separate-libraries',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
      fileOf(path) ? { path, namespace: 'library' } : undefined,
    );
    bundler.onResolve({ filter: /^\.\/lib-/, namespace: 'library' }, ({ path }) => ({
      path,
      external: true,
    }));
    bundler.onLoad({ filter: /./, namespace: 'library' }, ({ path }) => ({
      contents: `module.exports = require('./${fileOf(path)}')['${path}']();`,
    }));
  },
};

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's UMD build hides its requires from a bundler.
  mainFields: ['module', 'main'],
  external: ['vscode'],
  minify: true,
  sourcemap: true,
  logLevel: 'warning',
};
const own = { ...common, outdir: 'dist', plugins: [separateLibraries] };

await Promise.all([
  build({ ...own, entryPoints: ['src/extension.ts', 'src/worker.ts'] }),
  build({ ...own, entryPoints: ['src/cli.ts'], banner: { js: '#!/usr/bin/env node' } }),
  ...Object.entries(LIBRARIES).map(([file, specifiers]) => {
    const contents = specifiers
      .map((each) => `exports['${each}'] = () => require('${each}');`)
      .join('\n');
    return build({ ...common, stdin: { contents, resolveDir: '.' }, outfile: `dist/${file}` });
  }),
]);
fs.chmodSync('dist/cli.js', 0o755);
