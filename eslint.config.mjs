import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { architecture } from './scripts/lint/index.mjs';

const VSCODE = { regex: '^vscode$', message: 'Only editor/ and extension.ts import vscode.' };
const MCP = { regex: '^@modelcontextprotocol/', message: 'Only mcp/ imports the MCP SDK.' };
const OS = { regex: '^(node:)?os$', message: 'Take what you need from the Environment.' };

const HELD = 'Use system/fs.ts, which waits for a file that another program holds.';
const OPENING_SYNC = ['openSync', 'readFileSync', 'writeFileSync', 'renameSync', 'rmSync'];
const NODE_FS = [
  { regex: '^node:fs/promises$', message: HELD },
  {
    regex: '^node:fs$',
    importNames: [...OPENING_SYNC, 'promises', 'createReadStream'],
    message: HELD,
  },
];

const restrict = (files, ...patterns) => ({
  files,
  ignores: ['src/system/fs.ts'],
  rules: { 'no-restricted-imports': ['error', { patterns: [...patterns, ...NODE_FS] }] },
});

export default defineConfig(
  { ignores: ['test/fixtures/format-*', 'dist', '.tools', '.test-output'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ['error', 'smart'] } },
  {
    files: ['media/pages/*.js'],
    languageOptions: {
      sourceType: 'script',
      globals: { ...globals.browser, acquireVsCodeApi: 'readonly' },
    },
  },
  {
    // `tsc` does not see these.
    files: ['{test,scripts}/**/*.ts'],
    languageOptions: { globals: { ...globals.mocha, Mocha: 'readonly', NodeJS: 'readonly' } },
    rules: { 'no-undef': 'error' },
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      // An async function with no await is how a synchronous implementation meets an interface.
      '@typescript-eslint/require-await': 'off',
      'no-console': 'error',
    },
  },
  {
    files: ['src/*/**/*.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        { object: 'process', property: 'env', message: OS.message },
        ...OPENING_SYNC.map((property) => ({ object: 'fs', property, message: HELD })),
      ],
    },
  },
  architecture,
  restrict(['src/*.ts'], VSCODE, MCP),
  restrict(['src/extension.ts'], MCP),
  restrict(['src/*/**/*.ts'], VSCODE, MCP, OS),
  restrict(['src/editor/**/*.ts'], MCP, OS),
  restrict(['src/mcp/**/*.ts'], VSCODE, OS),
);
