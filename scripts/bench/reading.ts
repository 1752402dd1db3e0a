import assert from 'node:assert/strict';
import fs from 'node:fs';
import { CLI, newHome } from '../../test/support/home';
import { generateClaudeStore } from './claude-store';
import { atMost, race, run, type Finding } from './measure';

const MB = 1e6;
/** As many as the reader's first page has. */
const MESSAGES = 100;

/** For a transcript of 1 MB. */
export function growToGigabyte(transcript: string): void {
  const turns = fs
    .readFileSync(transcript, 'utf8')
    .replace('"parentUuid":null', '"parentUuid":"earlier"');
  // Each copy gets ids of its own, or it would count as the same records written again.
  for (let copy = 1; copy < 1000; copy++)
    fs.appendFileSync(transcript, turns.replace(/(?<=[uU]uid":")\w{4}/g, `x${copy}`));
}

export function benchReading(): Finding[] {
  const home = newHome();
  const [small, large] = generateClaudeStore(home, 2, () => MB);
  growToGigabyte(large.transcript);
  const readEnd = (id: string) => (): number => {
    const args = [CLI, 'read', id, '--last', `${MESSAGES}`, '--json'];
    const { seconds, stdout } = run(home, process.execPath, args);
    assert.equal(JSON.parse(stdout).messages.length, MESSAGES);
    return seconds;
  };
  const times = race({ large: readEnd(large.id), small: readEnd(small.id) });
  return [atMost('Read the end of 1 GB / of 1 MB', times.large, times.small, 1.2)];
}
