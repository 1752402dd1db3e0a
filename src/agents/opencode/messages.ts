import { listAt, textAt, timeAt, valueAt } from '../../system/json';
import type { Said } from '../kit/description';
import { decodedText, plainText } from '../kit/messages';
import { contentOf, imagesIn, markOf } from './attachments';
import { errorIn, type MessagePart } from './message-rows';
import { namesSavedByPart } from './tool-output';

/** What tells the model of a command that the person ran. The command has a record of its own. */
const ABOUT_A_COMMAND = /^The following (?:tool|shell command) was executed by the user(?:$|:\n)/;
/** In 1.x such a command is a tool call with a ULID, where the model's have their provider's ids. */
const OWN_CALL_ID = /^[0-7][0-9A-HJKMNP-TV-Z]{25}$/;
// What OpenCode adds to a prompt with no mark: for a subagent, and for attachments that it dropped.
const PREAMBLE = /^You are a subagent spawned by another session\.\n/;
const DROPPED =
  /(?:^|\n\n)\[(?:Attached \w+\/[\w.+-]+|Attachment unavailable after migration): .*\]$/;

/** A part in any of OpenCode's formats. Steps, patches and snapshots say nothing. */
export function messagesOfPart(stored: MessagePart, database: string | undefined): Said[] {
  const { role, at, part, undone } = stored;
  const said = saidIn(role, part, database);
  const last = said.at(-1);
  if (last) last.mentions = namesSavedByPart(part);
  return said.map((each) => ({ ...each, at: each.at ?? at, undone }));
}

function saidIn(role: string | undefined, part: unknown, database: string | undefined): Said[] {
  const text = textAt(part, 'text') ?? '';
  const isAdded = valueAt(part, 'synthetic') || valueAt(part, 'ignored');
  const speaker = (role === 'user' || role === 'assistant') && !isAdded ? role : 'note';
  switch (textAt(part, 'type')) {
    case 'text':
      return spoken(speaker, text);
    case 'reasoning':
      return [{ role: 'thinking', text }];
    case 'error':
      return [{ role: 'note', text }];
    case 'retry':
      return [{ role: 'note', text: errorIn(part) ?? '' }];
    case 'file':
      return [
        { role: speaker, text: markOf(part), images: imagesIn(part, database) },
        { role: 'note', text: contentOf(part, database) },
      ];
    case 'subtask': {
      // Of a slash command, only the name and the filled template are kept.
      const [command, prompt = ''] = [textAt(part, 'command'), textAt(part, 'prompt')];
      const typed: Said[] = command ? [{ role: speaker, text: command.replace(/^\/?/, '/') }] : [];
      return [...typed, { role: command ? 'note' : speaker, text: prompt }];
    }
    case 'tool':
      return toolUse(role, part, database);
    case 'tool-invocation': {
      const call = valueAt(part, 'toolInvocation');
      const tool = textAt(call, 'toolName');
      return [
        { role: 'tool-call', tool, text: decodedText(valueAt(call, 'args')) },
        { role: 'tool-result', tool, text: plainText(valueAt(call, 'result')) },
      ];
    }
  }
  return [];
}

function spoken(role: Said['role'], text: string): Said[] {
  if (role === 'note' && ABOUT_A_COMMAND.test(text)) return [];
  if (role !== 'user') return [{ role, text }];
  const [dropped] = DROPPED.exec(text) ?? [];
  if (dropped)
    return [
      ...spoken(role, text.slice(0, -dropped.length)),
      { role: 'note', text: dropped.trim() },
    ];
  const [preamble = ''] = PREAMBLE.exec(text) ?? [];
  return [
    { role: 'note', text: preamble.trim() },
    { role, text: text.slice(preamble.length) },
  ];
}

function toolUse(role: string | undefined, part: unknown, database: string | undefined): Said[] {
  const state = valueAt(part, 'state');
  const [input, metadata] = [valueAt(state, 'input'), valueAt(state, 'metadata')];
  const tool = textAt(part, 'tool') ?? textAt(part, 'name');
  const callId = textAt(part, 'callID') ?? textAt(part, 'id') ?? '';
  const isTyped = role === 'shell' || (tool === 'bash' && OWN_CALL_ID.test(callId));
  const subagent = textAt(metadata, 'sessionId') ?? textAt(metadata, 'sessionID');
  const at = timeAt(state, 'time', 'start') ?? timeAt(part, 'time', 'created');
  const endedAt = timeAt(state, 'time', 'end') ?? timeAt(part, 'time', 'completed') ?? at;
  return [
    isTyped
      ? { role: 'user', text: `!${textAt(input, 'command') ?? plainText(input)}`, at }
      : {
          role: 'tool-call',
          tool,
          text: decodedText(input),
          at,
          mentions: subagent ? [subagent] : [],
        },
    { role: 'tool-result', tool, at: endedAt, ...resultIn(state, database) },
  ];
}

function resultIn(state: unknown, database: string | undefined): Pick<Said, 'text' | 'images'> {
  const blocks = [...listAt(state, 'content'), ...listAt(state, 'attachments')];
  const texts = blocks.flatMap((block) =>
    textAt(block, 'type') === 'file'
      ? [markOf(block), contentOf(block, database)]
      : textAt(block, 'text'),
  );
  // A command that still runs, or was interrupted, has what it printed only in its metadata.
  const printed = blocks.length === 0 ? textAt(state, 'metadata', 'output') : undefined;
  return {
    text: [textAt(state, 'output') ?? printed, ...texts, errorIn(state)].filter(Boolean).join('\n'),
    images: blocks.flatMap((block) => imagesIn(block, database)),
  };
}
