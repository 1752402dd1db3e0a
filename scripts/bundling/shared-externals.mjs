import fs from 'node:fs';

/** Slow to load, rarely needed, and used only for their functions. */
const ON_FIRST_CALL = ['node:crypto', 'node:child_process'];

async function namesIn(specifier) {
  if (specifier !== 'vscode') return Object.keys(await import(specifier));
  const types = fs.readFileSync('node_modules/@types/vscode/index.d.ts', 'utf8');
  const declared = types.match(/(?<=^\texport (?:namespace|class|enum|const) )\w+/gm);
  // Cursor's own API is in no declaration of ours.
  return [...new Set(declared), 'cursor'];
}

/**
 * Makes one module of `vscode` and of each of Node's own, for all to share. esbuild would copy all
 * their members for each file that imports them, which was most of the time that a start took.
 */
export const sharedExternals = {
  name: 'shared-externals',
  setup(bundler) {
    bundler.onResolve({ filter: /^(node:|vscode$)/ }, ({ path, namespace, kind }) => {
      if (namespace === 'external') return { path, external: true };
      const applies = kind === 'import-statement' || path === 'node:child_process';
      return applies ? { path, namespace: 'external' } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: 'external' }, async ({ path }) => {
      const valueOf = (name) => {
        if (name === 'default') return '/* @__PURE__ */ load()';
        return ON_FIRST_CALL.includes(path)
          ? `(...args) => load().${name}(...args)`
          : `/* @__PURE__ */ (() => load().${name})()`;
      };
      // A library that requires the whole module would load it for its default export.
      const members = (await namesIn(path))
        .filter((name) => name !== 'default' || !ON_FIRST_CALL.includes(path))
        .map((name) => `const _${name} = ${valueOf(name)}; export { _${name} as ${name} };`);
      return {
        contents: [
          `let loaded; const load = () => (loaded ??= require('${path}'));`,
          ...members,
        ].join('\n'),
      };
    });
  },
};
