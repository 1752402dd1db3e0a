import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { decodedText, inlineImage, notes, plainText } from '../kit/messages';
import {
  annotationsOf,
  contentOf,
  isInjected,
  opened,
  SET_UP_TEXT,
  SUMMARY_PREFACE,
} from './voices';

const SHELL_COMMAND =
  /^<user_shell_command>\s*<command>\n([\s\S]*?)\n<\/command>\s*<result>\n([\s\S]*)<\/result>\s*<\/user_shell_command>\s*$/;
const WRAPPED = /^\s*<(\w+)(?: [^>]*)?>([\s\S]*)<\/\1>\s*$/;

/** What one record says, apart from a prompt. Most events repeat an item, and say nothing. */
export function saidIn(record: JsonObject): Said[] {
  const { type, payload } = opened(record);
  switch (type) {
    case 'response_item': {
      const isSummary = valueAt(record, 'metadata', 'compaction_output') === true;
      return saidInItem(payload).map((said) => ({
        ...said,
        ...(isSummary && said.role === 'assistant' && { role: 'note' }),
        callId: textAt(payload, 'call_id'),
      }));
    }
    case 'event_msg':
      return saidInEvent(valueAt(payload, 'item') ?? payload);
    case 'compacted':
      return notes(textAt(payload, 'message')?.replace(SUMMARY_PREFACE, ''), '[Compacted]');
    case 'realtime_item': {
      // The transcript of a conversation by voice.
      const role = textAt(payload, 'role') === 'user' ? 'user' : 'assistant';
      return [{ role, text: textAt(payload, 'text') ?? '' }];
    }
    case 'inter_agent_communication':
      return notes(textAt(payload, 'content'));
    default:
      return [];
  }
}

function saidInItem(item: unknown): Said[] {
  const call = (tool: string | undefined, field: string): Said[] => [
    { role: 'tool-call', tool, text: decodedText(valueAt(item, field)) },
  ];
  const content = listAt(item, 'content');
  switch (textAt(item, 'type')) {
    case 'message':
      return textAt(item, 'role') === 'assistant'
        ? [{ role: 'assistant', ...contentOf(content) }]
        : content.flatMap((block, index) => contextIn(item, textAt(block, 'text') ?? '', index));
    case 'agent_message':
      return notes(contentOf(content).text);
    case 'reasoning':
      return [{ role: 'thinking', ...contentOf([...listAt(item, 'summary'), ...content]) }];
    case 'function_call':
      return call(textAt(item, 'name'), 'arguments');
    case 'custom_tool_call':
      return [
        { role: 'tool-call', tool: textAt(item, 'name'), text: plainText(valueAt(item, 'input')) },
      ];
    case 'local_shell_call':
      return call('shell', 'action');
    case 'web_search_call':
      return call('web_search', 'action');
    case 'tool_search_call':
      return call('tool_search', 'arguments');
    case 'tool_search_output':
      return [{ role: 'tool-result', text: plainText(valueAt(item, 'tools')) }];
    case 'image_generation_call': {
      const [tool, images] = ['image_generation', inlineImage(textAt(item, 'result'), 'image/png')];
      return [
        ...call(tool, 'revised_prompt'),
        { role: 'tool-result', tool, text: images.length > 0 ? '[image]' : '', images },
      ];
    }
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const output = valueAt(item, 'output');
      const result = Array.isArray(output) ? contentOf(output) : { text: decodedText(output) };
      return [{ role: 'tool-result', ...result }];
    }
    default:
      return [];
  }
}

/** One block that Codex added. Its instructions and settings are no part of the conversation. */
function contextIn(item: unknown, text: string, index: number): Said[] {
  const annotations = annotationsOf(item);
  if (textAt(item, 'role') !== 'user') {
    const origin = listAt(annotations, 'content_item_metadata')[index];
    return valueAt(origin, 'provenance', 'hook') === true ? notes(text) : [];
  }
  if (!isInjected(item, index) || SET_UP_TEXT.test(text)) return [];
  const [, command, output] = SHELL_COMMAND.exec(text) ?? [];
  if (command !== undefined) return [{ role: 'user', text: `!${command}` }, ...notes(output)];
  const [, tag, inner] = WRAPPED.exec(text) ?? [];
  // An event tells of the interruption, and newer releases give a review's findings as a reply too.
  if (tag === 'turn_aborted' || (tag === 'user_action' && annotations)) return [];
  return notes(inner ? decodedText(inner.trim()) : text.replace(SUMMARY_PREFACE, ''));
}

function saidInEvent(event: unknown): Said[] {
  switch (textAt(event, 'type')) {
    case 'error':
      return notes(textAt(event, 'message'));
    case 'task_complete':
      return notes(textAt(event, 'error', 'message'));
    case 'turn_aborted':
      return notes(`[Turn aborted: ${textAt(event, 'reason') ?? 'interrupted'}]`);
    case 'entered_review_mode':
    case 'EnteredReviewMode':
      return [{ role: 'user', text: `/review ${textAt(event, 'user_facing_hint') ?? ''}`.trim() }];
    // Where subagents are called by name, only this has the thread's id.
    case 'sub_agent_activity':
    case 'SubAgentActivity':
      return [mentionOf(textAt(event, 'agent_thread_id') ?? '')];
    default:
      return [];
  }
}

/** Shows nothing, and gives a subagent its place. */
export function mentionOf(threadId: string): Said {
  return { role: 'note', text: '', mentions: [threadId] };
}
