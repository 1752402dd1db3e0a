/** Large libraries get files of their own, so that a command that needs none never parses them. */
export const LIBRARIES = {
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
  'lib-tar.js': ['tar-stream'],
  'lib-yaml.js': ['yaml'],
};

const fileOf = (specifier) =>
  Object.keys(LIBRARIES).find((file) => LIBRARIES[file].includes(specifier));

export const separateLibraries = {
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
