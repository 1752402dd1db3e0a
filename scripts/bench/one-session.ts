// What removing one session costs where much else is stored beside it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { GeminiProject, START } from '../../test/fixtures/gemini-cli';
import { QwenStore } from '../../test/fixtures/qwen-code';
import { write } from '../../test/support/files';
import { newHome, type TestHome } from '../../test/support/home';
import { generateClaudeStore, sampleText, usualSize, uuidOf } from './claude-store';
import { costOfChange, costOfListing, MOST_MB } from './cost';
import { atMost, race, type Finding } from './measure';

const LOG_BYTES = 30e6;

export function benchOneSession(): Finding[] {
  return [...amongThousands(), ...besideLargeLogs()];
}

/** It has a store of its own, since a purge cannot be undone. */
function amongThousands(): Finding[] {
  const home = newHome();
  const ids = generateClaudeStore(home, 5000, usualSize).map(({ id }) => id);
  const seconds = race(
    {
      list() {
        // A purge drops the listing's cache.
        costOfListing(home, ids.length);
        return costOfListing(home, ids.length).seconds;
      },
      delete: () => costOfChange(home, 'delete', ids.slice(0, 1)).seconds,
      purge: () => costOfChange(home, 'purge', ids.splice(0, 1)).seconds,
    },
    5,
  );
  return [
    atMost('Delete one among 5,000 / later `list`, in CPU', seconds.delete, seconds.list, 3),
    atMost('Purge one among 5,000 / later `list`, in CPU', seconds.purge, seconds.list, 3),
  ];
}

function besideLargeLogs(): Finding[] {
  const makers: Record<string, (home: TestHome) => { id: string; log: string }> = {
    'Gemini CLI'(home) {
      const project = new GeminiProject(home.root);
      return { id: project.session().id, log: project.path('logs.json') };
    },
    'Qwen Code'(home) {
      const store = new QwenStore(home);
      return { id: store.session().id, log: store.inTemp(store.cwd, 'logs.json') };
    },
  };
  return Object.entries(makers).map(([name, make]) => {
    const home = newHome();
    const { id, log } = make(home);
    writePromptLog(log, id);
    const peaks = (['delete', 'restore', 'delete', 'purge'] as const).map((verb) => {
      const { peakMB } = costOfChange(home, verb, [id]);
      assert.equal(fs.readFileSync(log).includes(id), verb === 'restore');
      return peakMB;
    });
    const spelled = [peaks[0], peaks[1], peaks[3]].map((peak) => `${peak.toFixed(0)} MB`);
    return {
      work: `${name} with a \`logs.json\` of 30 MB: peak of a delete, a restore and a purge`,
      measured: spelled.join(', '),
      bar: `under ${MOST_MB} MB`,
      met: Math.max(...peaks) < MOST_MB,
    };
  });
}

/** Short prompts, of which one in a thousand is the session's. */
function writePromptLog(file: string, ownId: string): void {
  const [text, entries] = [sampleText(), [] as object[]];
  for (let index = 0, bytes = 0; bytes < LOG_BYTES; index++) {
    const start = (index * 7919) % (text.length - 200);
    const entry = {
      sessionId: index % 1000 === 500 ? ownId : uuidOf(`earlier ${Math.floor(index / 20)}`),
      messageId: index % 20,
      type: 'user',
      message: text.slice(start, start + 20 + (index % 100)).toWellFormed(),
      timestamp: new Date(START + index * 1000).toISOString(),
    };
    entries.push(entry);
    bytes += JSON.stringify([entry], null, 2).length - 2;
  }
  write(file, entries);
}
