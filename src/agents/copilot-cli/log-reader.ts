import { textAt } from '../../system/json';
import { lineDigest, readChunks, readRecords, splitLines } from '../../system/lines';
import { uuidsIn } from '../kit/ids';

// A record starts with a time. At the debug level, a model's request or response follows on further
// lines, with no session id: it is recognised by the marks that the event log has too.

const RECORD_START = /^\d{4}-\d\d-\d\dT\S+ \[(\w+)\] /;
const SERVES = /\] (?:Workspace initialized|Registering foreground session): (\S+)/;
const PROMPT_TIME = /<current_datetime>([^<]+)<\/current_datetime>/g;
const RESPONSE_ID = /^ {2}"id": "([^"]+)"/;

export interface LogSummary {
  /** The sessions that its process had open. */
  served: Set<string>;
  named: Set<string>;
  /** Only then does it hold conversations. */
  debug: boolean;
}

export async function summariseLog(file: string): Promise<LogSummary> {
  const summary: LogSummary = { served: new Set(), named: new Set(), debug: false };
  for await (const lines of splitLines(readChunks(file))) {
    for (const { bytes } of lines) {
      const text = bytes.toString('utf8', 0, 4096);
      const level = RECORD_START.exec(text)?.[1];
      if (level === undefined) continue;
      summary.debug ||= level === 'DEBUG' || level === 'TRACE';
      const served = SERVES.exec(text)?.[1];
      if (served) summary.served.add(served);
      for (const id of [served ?? [], uuidsIn(text)].flat()) summary.named.add(id);
    }
  }
  return summary;
}

/** The times of a session's prompts, and the ids of the responses to them. */
export async function marksIn(events: string | undefined): Promise<string[]> {
  const marks: string[] = [];
  for await (const event of events === undefined ? [] : readRecords(events, '.message"')) {
    const prompt = textAt(event, 'data', 'transformedContent') ?? '';
    const mark = textAt(event, 'data', 'apiCallId') ?? lastPromptTime(prompt);
    if (mark) marks.push(mark);
  }
  return marks;
}

function lastPromptTime(text: string): string | undefined {
  return [...text.matchAll(PROMPT_TIME)].at(-1)?.[1];
}

/**
 * The digests of the lines of each owner's requests and responses, without the lines that also
 * stand in a record of no owner. A request goes by its last prompt, since a fork repeats earlier ones.
 */
export async function wireLinesByOwner<Owner>(
  file: string,
  ownerOfMark: ReadonlyMap<string, Owner>,
): Promise<Map<Owner, string[]>> {
  const found = new Map<Owner | undefined, Set<string>>();
  let record: { digests: string[]; mark?: string } = { digests: [] };
  const endRecord = (): void => {
    const owner = ownerOfMark.get(record.mark ?? '');
    const digests = found.get(owner) ?? new Set<string>();
    for (const digest of record.digests) digests.add(digest);
    found.set(owner, digests);
    record = { digests: [] };
  };
  for await (const lines of splitLines(readChunks(file))) {
    for (const { bytes } of lines) {
      const text = bytes.toString('latin1');
      if (RECORD_START.test(text)) endRecord();
      else if (text.trim() !== '') {
        record.digests.push(lineDigest(bytes));
        record.mark = RESPONSE_ID.exec(text)?.[1] ?? lastPromptTime(text) ?? record.mark;
      }
    }
  }
  endRecord();
  const theirs = found.get(undefined);
  const own = new Map<Owner, string[]>();
  for (const [owner, digests] of found) {
    const exclusive = [...digests].filter((digest) => !theirs?.has(digest));
    if (owner !== undefined) own.set(owner, exclusive);
  }
  return own;
}
