import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { jsonl, write } from '../../test/support/files';
import { CLI, newHome, type TestHome } from '../../test/support/home';
import { madeUp, MARKED_KEYS } from '../../test/support/key-corpus';
import { PROJECT } from '../tools/shell';
import { NEEDLE, sampleText, usualSize, uuidOf } from './claude-store';
import { atMost, race, run, type Finding } from './measure';

const SESSIONS = 5000;
const OUTPUT = 3000;

/**
 * What makes a scan slow in real transcripts: ids in every record, signed reasoning, each output
 * twice, hashes and lock files among the source code, and images. One session in fifty has a key.
 */
function generate(home: TestHome): void {
  const [source, lock] = [
    sampleText(),
    fs.readFileSync(path.join(PROJECT, 'package-lock.json'), 'utf8'),
  ];
  const log = madeUp(
    'commit {h40}\nAuthor: Dev <dev@shop.test>\n\n    Fix the total\n\n'.repeat(2000),
  );
  const [noise, keys] = [madeUp('{b400000}'), Object.entries(MARKED_KEYS)];
  const cut = (text: string, at: number, length: number): string =>
    text.substr((at * 7919) % (text.length - length), length);
  for (let index = 0; index < SESSIONS; index++) {
    const [id, cwd] = [uuidOf(`session ${index}`), home.path('projects', `project-${index % 40}`)];
    let count = 0;
    const idOf = (prefix: string): string =>
      prefix + cut(noise, index + count, 22).replace(/\W/g, 'A');
    const record = (type: string, content: unknown, more = {}): string => {
      const usage = { input_tokens: 12, cache_read_input_tokens: 18_000, output_tokens: 240 };
      const message = {
        role: type,
        content,
        ...(type === 'assistant' && { id: idOf('msg_01'), usage }),
      };
      const links = {
        parentUuid: uuidOf(`${id} ${count}`),
        uuid: uuidOf(`${id} ${++count}`),
        requestId: idOf('req_01'),
      };
      return jsonl([
        {
          ...links,
          type,
          message,
          ...more,
          timestamp: new Date().toISOString(),
          cwd,
          sessionId: id,
          version: '2.1.358',
        },
      ]);
    };
    let lines = record('user', `Look into problem ${index}`);
    for (let turn = index; lines.length < usualSize(index); turn++) {
      const output = cut(
        turn % 20 === 0 ? lock : turn % 20 === 1 ? log : source,
        turn + count,
        OUTPUT,
      );
      const call = {
        type: 'tool_use',
        id: idOf('toolu_01'),
        name: 'Read',
        input: { file_path: path.join(cwd, 'src', 'cart.ts') },
      };
      const image = turn % 200 === 7 && {
        type: 'image',
        source: { type: 'base64', data: cut(noise, turn, 100_000) },
      };
      lines += record('assistant', [
        { type: 'thinking', thinking: 'Let me look.', signature: cut(noise, turn + count, 600) },
      ]);
      lines += record('assistant', [call]);
      lines += record(
        'user',
        [{ type: 'tool_result', tool_use_id: call.id, content: image ? [image] : output }],
        { toolUseResult: { stdout: output } },
      );
    }
    const [name, shape] = keys[(index / 50) % keys.length] ?? [];
    if (index % 50 === 0) lines += record('user', `${name}=${madeUp(shape, index)}`);
    if (index % 100 === 3) lines += record('assistant', [{ type: 'text', text: NEEDLE }]);
    write(
      home.path('.claude', 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), `${id}.jsonl`),
      lines,
    );
  }
}

export async function benchSecrets(): Promise<Finding[]> {
  const home = newHome();
  generate(home);
  const times = race(
    {
      scan() {
        const { seconds, stdout } = run(home, process.execPath, [CLI, 'secrets', '--json']);
        assert.equal(JSON.parse(stdout).findings.length, SESSIONS / 50);
        return seconds;
      },
      search: () => run(home, process.execPath, [CLI, 'search', NEEDLE, '--json']).seconds,
    },
    3,
  );
  const start = performance.now();
  const child = home.spawn(process.execPath, [CLI, 'secrets']);
  const since = (): number => (performance.now() - start) / 1000;
  const [first, end] = await Promise.all([
    once(child.stdout!, 'data').then(since),
    once(child, 'exit').then(since),
  ]);
  return [
    atMost('Scan for secrets / search', times.scan, times.search, 6),
    {
      work: 'First finding, and the end of that scan',
      measured: `${first.toFixed(2)} s, ${end.toFixed(2)} s`,
      bar: 'while it runs',
      met: first < 0.75 * end,
    },
  ];
}
