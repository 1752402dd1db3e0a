import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { jsonl, write } from '../../test/support/files';
import type { TestHome } from '../../test/support/home';

const PROJECTS = 40;
const KB = 1000;
const HISTORY_LINES = 50_000;
const CALLS_PER_PROMPT = 2;
/** These stand near the end of one session in a hundred. */
export const NEEDLE = 'Stale Ledger';
export const FOREIGN_NEEDLE = 'Устаревший журнал';

export interface Generated {
  id: string;
  title: string;
  cwd: string;
  transcript: string;
}

/** 70% of 20 KB, 25% of 250 KB and 5% of 1 MB, in every project. */
export function usualSize(index: number): number {
  const rank = (index + Math.floor(index / PROJECTS)) % 20;
  return rank < 14 ? 20 * KB : rank < 19 ? 250 * KB : 1000 * KB;
}

export function uuidOf(seed: string): string {
  const hex = createHash('md5').update(seed).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');
}

/** Real source code, so that a search meets the letters and the escapes that tool output has. */
export function sampleText(): string {
  const folder = path.join(__dirname, '..', '..', 'src');
  const files = fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'));
  return files
    .sort()
    .map((name) => fs.readFileSync(path.join(folder, name), 'utf8'))
    .join('');
}

/** Writes a transcript's records with the fields that Claude Code 2.1 gives them. */
class Transcript {
  lines: string;
  lastPrompt = '';
  private count = 0;
  private promptId = '';

  constructor(
    private readonly id: string,
    private readonly cwd: string,
    private readonly time: number,
  ) {
    this.lines = jsonl([{ type: 'mode', mode: 'normal', sessionId: id }]);
  }

  prompt(content: string): void {
    [this.lastPrompt, this.promptId] = [content, uuidOf(`prompt ${this.id} ${this.count}`)];
    this.user(content, { permissionMode: 'acceptEdits' });
  }

  toolCall(output: string): void {
    const id = this.token('toolu');
    this.assistant({ type: 'tool_use', id, name: 'Read', input: { file_path: 'a.ts' } });
    this.user([{ tool_use_id: id, type: 'tool_result', content: output }], {
      sourceToolAssistantUUID: this.lastUuid,
    });
  }

  answer(text: string): void {
    this.assistant({ type: 'text', text });
    this.note({ type: 'last-prompt', lastPrompt: this.lastPrompt, leafUuid: this.lastUuid });
  }

  note(fields: object): void {
    this.lines += jsonl([{ ...fields, sessionId: this.id }]);
  }

  private get lastUuid(): string {
    return uuidOf(`${this.id} ${this.count}`);
  }

  private token(prefix: string): string {
    const hash = createHash('md5').update(`${prefix} ${this.id} ${this.count}`);
    return `${prefix}_01${hash.digest('base64url').replace(/[-_]/g, 'x')}`;
  }

  private user(content: unknown, fields: object): void {
    const message = { role: 'user', content };
    this.message({ promptId: this.promptId, type: 'user', message, ...fields });
  }

  private assistant(block: { type: string; [field: string]: unknown }): void {
    const message = {
      id: this.token('msg'),
      type: 'message',
      role: 'assistant',
      model: 'claude-opus-5-6',
      content: [block],
      usage: {
        input_tokens: 10,
        cache_creation_input_tokens: 1800,
        cache_read_input_tokens: 900 * this.count,
        output_tokens: 40 + this.count,
        server_tool_use: { web_search_requests: 0, web_fetch_requests: 0 },
        service_tier: 'standard',
        cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 1800 },
      },
      stop_reason: block.type === 'text' ? 'end_turn' : 'tool_use',
    };
    this.message({ message, requestId: this.token('req'), type: 'assistant' });
  }

  private message(fields: object): void {
    const parentUuid = this.count === 0 ? null : this.lastUuid;
    this.count++;
    this.lines += jsonl([
      {
        parentUuid,
        isSidechain: false,
        ...fields,
        uuid: this.lastUuid,
        timestamp: new Date(this.time + this.count).toISOString(),
        userType: 'external',
        entrypoint: 'cli',
        cwd: this.cwd,
        sessionId: this.id,
        version: '2.1.358',
        gitBranch: 'main',
      },
    ]);
  }
}

/** A tenth have a custom title, six tenths an AI title, and the rest only their prompts. */
export function generateClaudeStore(
  home: TestHome,
  count: number,
  sizeOf: (index: number) => number,
): Generated[] {
  const text = sampleText();
  const sessions = Array.from({ length: count }, (_, index): Generated => {
    const id = uuidOf(`session ${index}`);
    const cwd = home.path('projects', `project-${index % PROJECTS}`);
    const time = Date.now() - index * 30_000;
    const records = new Transcript(id, cwd, time);
    const room = (): number => sizeOf(index) - records.lines.length - 3 * KB;
    records.prompt(`Look into problem ${index}`);
    for (let call = 0; room() > 0; call++) {
      if (call > 0 && call % CALLS_PER_PROMPT === 0) {
        records.answer('That part works now.');
        records.prompt(`Go on with step ${call} of problem ${index}`);
      }
      const start = (index * 7919 + call * 104_729) % (text.length - 8 * KB);
      records.toolCall(text.slice(start, start + Math.min(6 * KB, Math.max(100, room()))));
    }
    records.answer(index % 100 === 3 ? `It is the ${NEEDLE}: ${FOREIGN_NEEDLE}.` : 'Done.');
    const kind = index % 10;
    const title =
      kind === 0 ? `Named ${index}` : kind < 7 ? `Problem ${index}` : records.lastPrompt;
    if (kind === 0) records.note({ type: 'custom-title', customTitle: title });
    else if (kind < 7) records.note({ type: 'ai-title', aiTitle: title });
    const transcript = home.path(
      '.claude',
      'projects',
      cwd.replace(/[^A-Za-z0-9]/g, '-'),
      `${id}.jsonl`,
    );
    fs.utimesSync(write(transcript, records.lines), new Date(time), new Date(time));
    return { id, title, cwd, transcript };
  });
  const history = Array.from({ length: HISTORY_LINES }, (_, line) => {
    const { id, cwd } = sessions[line % count];
    return {
      display: `Prompt ${line}`,
      pastedContents: {},
      timestamp: 1.7e12 + line,
      project: cwd,
      sessionId: id,
    };
  });
  write(home.path('.claude', 'history.jsonl'), jsonl(history));
  return sessions;
}
