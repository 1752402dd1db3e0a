import path from 'node:path';
import { importRule } from './imports.mjs';

const BASE = ['model', 'system'];

/** Each may import those before it. */
const CORE_FOLDERS = [
  'core/parts',
  'core/trash',
  'core/catalog',
  'core/read',
  'core/protect',
  'core/restore',
  'core/purge',
  'core/search',
  'core/secrets',
  'core/delete',
  'core/rewrite',
  'core/move',
  'core/tidy',
];

/** What a surface sees of the core: not how a session is moved or kept. */
const CORE = ['core', ...CORE_FOLDERS.slice(2), ...BASE];

/** What each layer may import besides itself. The files directly in `src` wire them up. */
const MAY_IMPORT = {
  editor: ['connect', 'tools', 'ipc', ...CORE],
  cli: ['mcp', 'connect', ...CORE],
  mcp: ['tools', 'ipc', ...CORE],
  connect: ['tools', ...BASE],
  tools: CORE,
  ipc: CORE,
  core: [...CORE_FOLDERS, ...BASE],
  ...Object.fromEntries(
    CORE_FOLDERS.map((folder, index) => [
      folder,
      [...(index > 0 ? ['core'] : []), ...CORE_FOLDERS.slice(0, index), ...BASE],
    ]),
  ),
  agents: ['agents/*', ...BASE],
  'agents/*': ['agents/kit', ...BASE],
  'agents/kit': BASE,
  model: ['system'],
  system: [],
};

/** An agent that is built from another's code, and may import that one's folder. */
const BUILT_FROM = { 'agents/kilo-code': 'agents/opencode' };

function folderOf(file, source) {
  const folders = path.relative(source, file).split(path.sep).slice(0, -1);
  return folders.slice(0, ['core', 'agents'].includes(folders[0]) ? 2 : 1).join('/');
}

const layerOf = (folder) => folder.replace(/^agents\/(?!kit$).+/, 'agents/*');

export const layers = importRule((file, target, source) => {
  const [from, to] = [folderOf(file, source), folderOf(target, source)];
  const allowed = MAY_IMPORT[layerOf(from)];
  if (from === '' || from === to || allowed?.includes(layerOf(to))) return undefined;
  if (BUILT_FROM[from] === to) return undefined;
  return allowed
    ? `${from} may not import ${to || 'an entry point'}: see docs/architecture.md.`
    : `${from} has no place among the layers in scripts/lint/layers.mjs.`;
});
