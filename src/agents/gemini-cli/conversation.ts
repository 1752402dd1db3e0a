import type { Source } from '../../model/message';
import { sha256 } from '../../system/files';
import { listAt, textAt, timeAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { documentIn } from '../kit/document';
import { needsTheStart, recordsOf } from '../kit/records';
import { liveTranscripts, trashedTranscripts, type Transcript } from './actions';
import type { GeminiSession } from './list';
import { messagesIn } from './messages';
import { piecesOf } from './pieces';
import { isDocument } from './places';
import { isAcknowledgement, rewritesIn, updatesIn } from './rewrites';

/** The copy that Gemini resumes comes first. */
export function transcriptsOf({ live, trashed }: Source<GeminiSession>): Transcript[] {
  return live ? liveTranscripts(live) : trashedTranscripts(trashed);
}

export function messages(source: Source<GeminiSession>): AsyncGenerator<Said> {
  return messagesOf(source, transcriptsOf(source));
}

/** Not if there are several copies: only all of the first shows what the others add. */
export function plainTranscript(source: Source<GeminiSession>): string | undefined {
  const [only, ...others] = transcriptsOf(source);
  return only && others.length === 0 && !isDocument(only.name) ? only.file : undefined;
}

/** A message is written again whenever it gains a tool call or a result, and stands in every copy. */
export async function* messagesOf(
  source: Source,
  transcripts: readonly Transcript[],
): AsyncGenerator<Said> {
  const given = new Set<string>();
  for (const transcript of transcripts) {
    for await (const { id, ...said } of piecesIn(source, transcript)) {
      // A search cannot tell a copy from a repetition, and needs only the first of either.
      const place = source.sieve ? '' : `${said.callId ?? id ?? said.at} ${said.role}`;
      const key = sha256(`${place} ${said.text} ${said.text ? '' : said.mentions?.join()}`);
      if (!given.has(key)) yield said;
      given.add(key);
    }
  }
}

async function* piecesIn(
  source: Source,
  { name, file }: Transcript,
): AsyncGenerator<Said & { id?: string }> {
  const rewrites = isDocument(name) ? undefined : await rewritesIn(source, file);
  const skipsOriginals = source.trail?.file === file && source.trail.start > 0;
  for await (const record of (isDocument(name) ? documentIn : recordsOf)(source, file)) {
    if (listAt(record, '$set', 'messages').length > 0) needsTheStart(source, file);
    for (const message of messagesIn(record)) {
      const id = textAt(message, 'id');
      const isAmong = (ids?: Set<string>): boolean => id !== undefined && ids?.has(id) === true;
      if (isAmong(rewrites?.copies) || (skipsOriginals && isAmong(rewrites?.kept))) continue;
      const [at, undone] = [timeAt(message, 'timestamp'), isAmong(rewrites?.undone)];
      for (const piece of piecesOf(message))
        yield { ...piece, ...(isAmong(rewrites?.summaries) && { role: 'note' }), id, at, undone };
    }
    yield* patchedSummary(record);
  }
}

/** All else that a patch holds stands in earlier records too. */
function patchedSummary(record: JsonObject): Said[] {
  const updates = updatesIn(record);
  const summary = updates[updates.findIndex(isAcknowledgement) - 1];
  return (summary ? piecesOf(summary) : []).map(({ text }) => ({ role: 'note', text }));
}
