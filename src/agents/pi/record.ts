import { listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { inlineImage, notes, plainText } from '../kit/messages';
import { splitPrompt } from './prompt';

/** What one record of a transcript says. Settings and an extension's own state say nothing. */
export function saidIn(record: JsonObject): Said[] {
  switch (record.type) {
    case 'message':
      return saidInMessage(record.message);
    case 'label':
      return textAt(record, 'label') ? notes(`Label: ${textAt(record, 'label')}`) : [];
    case 'context_edit':
      return [{ role: 'note', ...contentOf(record.replacement) }];
  }
  // Summaries of a compaction or of an abandoned branch, and what an extension adds.
  const summary = textAt(record, 'summary');
  return summary ? notes(summary) : [{ role: 'note', ...contentOf(record) }];
}

function saidInMessage(message: unknown): Said[] {
  switch (textAt(message, 'role')) {
    case 'system':
      return [];
    case 'user': {
      const { text, images } = contentOf(message);
      const { typed, context } = splitPrompt(text);
      return [{ role: 'user', text: typed, images }, ...notes(context)];
    }
    case 'assistant': {
      const isAborted = textAt(message, 'stopReason') === 'aborted';
      return [
        ...listAt(message, 'content').map(replyIn),
        ...notes(textAt(message, 'errorMessage') ?? (isAborted ? 'Interrupted.' : undefined)),
      ];
    }
    case 'toolResult':
      return [
        ...listAt(message, 'nestedCalls', 'calls').map(callOf),
        ...subagentsIn(message),
        { role: 'tool-result', tool: textAt(message, 'toolName'), ...contentOf(message) },
      ];
    case 'bashExecution': {
      const prefix = valueAt(message, 'excludeFromContext') === true ? '!!' : '!';
      return [
        { role: 'user', text: prefix + (textAt(message, 'command') ?? '') },
        ...(valueAt(message, 'cancelled') === true ? notes('Interrupted.') : []),
        { role: 'tool-result', tool: 'bash', text: textAt(message, 'output') ?? '' },
      ];
    }
  }
  return [{ role: 'note', ...contentOf(message) }];
}

/** The subagent extension that comes with Pi keeps their conversations in its tool's result. */
function subagentsIn(result: unknown): Said[] {
  return listAt(result, 'details', 'results').flatMap((run, index) => {
    const subagent = `${textAt(result, 'toolCallId') ?? 'subagent'}-${index + 1}`;
    return listAt(run, 'messages')
      .flatMap(saidInMessage)
      .map((said) => ({ subagent, ...said }));
  });
}

function replyIn(block: unknown): Said {
  const type = textAt(block, 'type');
  if (type === 'toolCall') return callOf(block);
  if (type !== 'thinking') return { role: 'assistant', text: textAt(block, 'text') ?? '' };
  const mark = valueAt(block, 'redacted') === true ? '[encrypted]' : '';
  return { role: 'thinking', text: textAt(block, 'thinking') ?? mark };
}

function callOf(call: unknown): Said {
  const text = plainText(valueAt(call, 'arguments'));
  return { role: 'tool-call', tool: textAt(call, 'name'), text };
}

function contentOf(message: unknown): Pick<Said, 'text' | 'images'> {
  const images = listAt(message, 'content').flatMap((block) =>
    inlineImage(textAt(block, 'data'), textAt(block, 'mimeType')),
  );
  return { text: textOf(message), images };
}

export function textOf(message: unknown): string {
  const blocks = listAt(message, 'content').map(
    (block) => textAt(block, 'text') ?? (textAt(block, 'type') === 'image' ? '[image]' : ''),
  );
  return textAt(message, 'content') ?? blocks.join('\n');
}
