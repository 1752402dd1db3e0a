import { layers } from './layers.mjs';
import { noCycle } from './no-cycle.mjs';
import { partKinds } from './part-kinds.mjs';

/** The rules of docs/architecture.md, as ESLint configurations. */
export const architecture = [
  {
    files: ['src/**/*.ts'],
    plugins: { architecture: { rules: { layers, 'no-cycle': noCycle, 'part-kinds': partKinds } } },
    rules: {
      'architecture/layers': 'error',
      'architecture/no-cycle': 'error',
      'architecture/part-kinds': 'error',
    },
  },
  { files: ['src/core/parts/**/*.ts'], rules: { 'architecture/part-kinds': 'off' } },
];
