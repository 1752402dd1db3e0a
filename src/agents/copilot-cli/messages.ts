import path from 'node:path';
import type { Message, Source } from '../../model/message';
import { filesIn } from '../../system/files';
import { listAt, textAt, timeAt, valueAt, type JsonObject } from '../../system/json';
import { siftRecords, siftText } from '../../system/sift';
import type { Said } from '../kit/description';
import { decodedText, outputIn } from '../kit/messages';
import { oncePerStore } from '../kit/stores';
import type { CopilotSession } from './list';
import { eventsOf, isSingleFile } from './places';
import { outputsInTemp } from './tool-output';

const SUBAGENT_KEYS = ['"agentId"', '"parentToolCallId"'];

const outputsOf = oncePerStore(outputsInTemp);

export async function* messages(source: Source): AsyncGenerator<Said> {
  const { location, sieve } = source;
  const read = eventReader();
  for await (const event of siftRecords(source.locate(eventsOf(location)), sieve))
    if (!isSubagents(event)) yield* read(event);
}

/** Its subagents' events, which are in its own log, its long tool output and its long pastes. */
export async function* sideMessages(source: Source<CopilotSession>): AsyncGenerator<Said> {
  const { location, sieve, live, trashed } = source;
  const isWanted = (bytes: Buffer): boolean =>
    SUBAGENT_KEYS.some((key) => bytes.includes(key)) && sieve?.(bytes) !== false;
  const read = eventReader();
  for await (const event of siftRecords(source.locate(eventsOf(location)), isWanted))
    if (isSubagents(event)) yield* read(event);

  const outputs = trashed
    ? trashed.sharedFiles
    : await (await outputsOf(live.store)).ownedBy(eventsOf(location));
  for (const file of outputs) yield* outputIn(source.locate(file), sieve);

  const folder = isSingleFile(location) ? undefined : source.locate(path.join(location, 'files'));
  for (const file of folder === undefined ? [] : await filesIn(folder)) {
    if (!path.basename(file).startsWith('paste-')) continue;
    for await (const text of siftText(file, sieve)) yield { role: 'user', text };
  }
}

function isSubagents(event: JsonObject): boolean {
  return (textAt(event, 'agentId') ?? textAt(event, 'data', 'parentToolCallId')) !== undefined;
}

/** Builds a function that gives each event's messages, for the events of one log in order. */
function eventReader(): (event: JsonObject) => Generator<Said> {
  let lastThought: string | undefined;
  return function* (event) {
    for (const message of saidIn(event)) {
      // Reasoning may be logged both by itself and with its reply.
      if (message.role === 'thinking') {
        if (message.text === lastThought) continue;
        lastThought = message.text;
      }
      yield { ...message, at: timeAt(event, 'timestamp') };
    }
  };
}

/** `tool.execution_start` and the `model.*` events only repeat what these hold. */
function saidIn({ type, data }: JsonObject): Said[] {
  switch (type) {
    case 'user.message': {
      const isInjected = (textAt(data, 'source') ?? 'user') !== 'user';
      return said(isInjected ? 'note' : 'user', textAt(data, 'content'));
    }
    case 'assistant.reasoning':
      return said('thinking', textAt(data, 'content'));
    case 'assistant.message':
      return [
        ...said('thinking', textAt(data, 'reasoningText')),
        ...said('assistant', textAt(data, 'content')),
        ...listAt(data, 'toolRequests').map((request) => callOf(request, 'name')),
      ];
    case 'tool.user_requested':
      return [callOf(data, 'toolName')];
    case 'tool.execution_complete': {
      const text = textAt(data, 'result', 'content') ?? textAt(data, 'error', 'message') ?? '';
      return [{ role: 'tool-result', text, callId: textAt(data, 'toolCallId') }];
    }
    case 'session.compaction_complete':
      return said('note', textAt(data, 'summaryContent'));
    case 'session.error':
      return said('note', textAt(data, 'message'));
    case 'session.import_legacy':
      return listAt(data, 'legacySession', 'chatMessages').flatMap((message) => {
        const role = textAt(message, 'role');
        const isSpoken = role === 'user' || role === 'assistant';
        return isSpoken ? said(role, textAt(message, 'content')) : [];
      });
    default:
      return [];
  }
}

function said(role: Message['role'], text: string | undefined): Said[] {
  return text === undefined ? [] : [{ role, text }];
}

function callOf(call: unknown, nameKey: string): Said {
  return {
    role: 'tool-call',
    text: decodedText(valueAt(call, 'arguments')),
    tool: textAt(call, nameKey),
    callId: textAt(call, 'toolCallId'),
  };
}
