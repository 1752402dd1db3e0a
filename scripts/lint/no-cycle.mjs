import path from 'node:path';
import { importRule, targetsOf } from './imports.mjs';

export const noCycle = importRule((file, target, source) => {
  // The loop also visits the entries that it adds, so it finds the shortest way back.
  const ways = new Map([[target, [file, target]]]);
  for (const [reached, way] of ways) {
    if (reached === file)
      return `Import cycle: ${way.map((each) => path.relative(source, each).replaceAll(path.sep, '/')).join(' > ')}`;
    for (const next of targetsOf(reached)) if (!ways.has(next)) ways.set(next, [...way, next]);
  }
  return undefined;
});
