import { listAt, textAt, type JsonObject } from '../../system/json';
import { treeReader } from '../kit/branches';
import { saidInParts } from '../kit/content-parts';
import type { Said } from '../kit/description';
import { note } from '../kit/messages';
import { hasWords } from '../kit/prompt-log';

const BOOKKEEPING =
  /^(?:ui_telemetry|(?:attribution|file_history)_snapshot|session_(?:model|source))$/;

export const messagesIn = treeReader(
  (record) => ({
    id: textAt(record, 'uuid') ?? '',
    parent: record.parentUuid === null ? null : textAt(record, 'parentUuid'),
    beginsTurn: record.type === 'user' || record.subtype === 'rewind',
  }),
  saidIn,
);

function saidIn({ type, subtype, message, systemPayload: payload }: JsonObject): Said[] {
  if (subtype === 'slash_command' && textAt(payload, 'phase') === 'invocation')
    return [note(textAt(payload, 'rawCommand') ?? '')];
  // The rest of a compressed history repeats earlier records.
  if (subtype === 'chat_compression')
    return saidInParts('note', listAt(listAt(payload, 'compressedHistory')[0], 'parts'));
  // Notifications and scheduled prompts are sent in the person's role too.
  const isTyped = type === 'user' && (!subtype || subtype === 'mid_turn_user_message');
  const role = isTyped ? 'user' : type === 'assistant' ? type : 'note';
  return saidInParts(role, listAt(message, 'parts'), textAt(payload, 'displayText'));
}

export function promptIn(record: JsonObject): string | undefined {
  return saidIn(record).find(({ role }) => role === 'user')?.text;
}

/** Whether a record is sure to hold nothing that was said. */
export function isSilent(record: JsonObject): boolean {
  const message = textAt(record, 'systemPayload', 'rawCommand');
  return message ? !hasWords({ message }) : BOOKKEEPING.test(textAt(record, 'subtype') ?? '');
}

/** Qwen resumes the chain of parents that ends at the last record for which this gives an id. */
export function leafIn(record: JsonObject): string | undefined {
  const isAside = /^(?:session_(?:artifact|sources)|managed)_/.test(
    textAt(record, 'subtype') ?? '',
  );
  return isAside ? undefined : textAt(record, 'uuid');
}
