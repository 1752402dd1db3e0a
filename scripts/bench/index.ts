// usage: npm run bench [-- listing | search | secrets | reading | changes | editor | protect | scale | agents | missing ...]
// Generates stores in throw-away homes, and times us beside the peers and the floors.
import os from 'node:os';
import { disposeHomes, newHome } from '../../test/support/home';
import { benchChanges } from './changes';
import { generateClaudeStore, usualSize } from './claude-store';
import { benchEditor } from './editor';
import { benchListing, benchOtherAgents, benchScale } from './listing';
import type { Finding } from './measure';
import { benchMissingAgents } from './missing-agents';
import { benchProtect } from './protect';
import { benchReading } from './reading';
import { benchSearch } from './search';
import { benchSecrets } from './secrets';

let made: Parameters<typeof benchListing> | undefined;

function usualStore(): NonNullable<typeof made> {
  if (made) return made;
  const home = newHome();
  return (made = [home, generateClaudeStore(home, 5000, usualSize)]);
}

const BENCHMARKS: Record<string, () => Finding[] | Promise<Finding[]>> = {
  listing: () => benchListing(...usualStore()),
  search: () => benchSearch(usualStore()[0]),
  secrets: benchSecrets,
  reading: benchReading,
  changes: () => benchChanges(...usualStore()),
  editor: () => benchEditor(...usualStore()),
  protect: benchProtect,
  scale: benchScale,
  agents: benchOtherAgents,
  missing: () => benchMissingAgents(...usualStore()),
};

async function main(names: string[]): Promise<void> {
  const unknown = names.find((name) => !(name in BENCHMARKS));
  if (unknown)
    throw new Error(
      `There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}`,
    );
  console.log(
    `${os.availableParallelism()} × ${os.cpus()[0]?.model}, ${process.platform}, Node ${process.version}\n`,
  );
  console.log('| Work | Measured | Bar | Met |\n| --- | --- | --- | --- |');
  for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
    for (const { work, measured, bar = '', met } of await BENCHMARKS[name]())
      console.log(
        `| ${work} | ${measured} | ${bar} | ${met === undefined ? '' : met ? 'yes' : '**no**'} |`,
      );
  }
}

main(process.argv.slice(2))
  .catch((error) => {
    console.error(error);
    process.exitCode = 1;
  })
  .finally(disposeHomes);
