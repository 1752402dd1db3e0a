// usage: npm run bench [-- listing | search | secrets | reading | changes | editor | protect | scale | every-agent | one-session | running-agent | missing ...]
// After `every-agent`, agents' ids choose among them, and `--detail` prints each operation.
// Generates stores in throw-away homes, and times us beside the peers and the floors.
import os from 'node:os';
import { disposeHomes, newHome } from '../../test/support/home';
import { benchChanges } from './changes';
import { generateClaudeStore, usualSize } from './claude-store';
import { benchEditor } from './editor';
import { AGENT_IDS, benchEveryAgent } from './every-agent';
import { benchListing, benchScale } from './listing';
import type { Finding } from './measure';
import { benchMissingAgents } from './missing-agents';
import { benchOneSession } from './one-session';
import { benchProtect } from './protect';
import { benchReading } from './reading';
import { benchRunningAgent } from './running-agent';
import { benchSearch } from './search';
import { benchSecrets } from './secrets';

let made: Parameters<typeof benchListing> | undefined;

function usualStore(): NonNullable<typeof made> {
  if (made) return made;
  const home = newHome();
  return (made = [home, generateClaudeStore(home, 5000, usualSize)]);
}

const args = process.argv.slice(2);
const chosenAgents = args.filter((arg) => AGENT_IDS.includes(arg));

const BENCHMARKS: Record<string, () => Finding[] | Promise<Finding[]> | AsyncIterable<Finding>> = {
  listing: () => benchListing(...usualStore()),
  search: () => benchSearch(usualStore()[0]),
  secrets: benchSecrets,
  reading: benchReading,
  changes: () => benchChanges(...usualStore()),
  editor: () => benchEditor(...usualStore()),
  protect: benchProtect,
  scale: benchScale,
  'every-agent': () =>
    benchEveryAgent(chosenAgents.length > 0 ? chosenAgents : AGENT_IDS, args.includes('--detail')),
  'one-session': benchOneSession,
  'running-agent': benchRunningAgent,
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
    for await (const { work, measured, bar = '', met } of await BENCHMARKS[name]())
      console.log(
        `| ${work} | ${measured} | ${bar} | ${met === undefined ? '' : met ? 'yes' : '**no**'} |`,
      );
  }
}

main(args.filter((arg) => arg !== '--detail' && !chosenAgents.includes(arg)))
  .catch((error) => {
    console.error(error);
    process.exitCode = 1;
  })
  .finally(disposeHomes);
