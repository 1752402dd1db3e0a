import path from 'node:path';
import type { Message } from '../../model/message';
import { listAt, textAt, valueAt } from '../../system/json';
import { note, plainText } from '../kit/messages';
import { contains, lines, markdown, pathOf } from './content';

/** The kinds that only steer the display. */
const SILENT = [
  'undoStop',
  'codeblockUri',
  'prepareToolInvocation',
  'clearToPreviousToolInvocation',
  'mcpServersStarting',
  'disabledClaudeHooks',
];

/** What a part of a response says, unless it is a tool's. `lastInput` is that of the call before it. */
export function shownBy(part: unknown, lastInput: string): Message[] {
  const kind = textAt(part, 'kind');
  const noteOf = (...keys: string[]): Message =>
    note(lines(...keys.map((key) => markdown(valueAt(part, key)))));
  switch (kind) {
    case undefined:
      return [valueAt(part, 'children') ? note('[file tree]') : reply(markdown(part))];
    case 'markdownContent':
    case 'markdownVuln':
      return [reply(markdown(valueAt(part, 'content')))];
    case 'inlineReference':
      return [reply(referenceName(part))];
    case 'thinking':
      return [{ role: 'thinking', text: plainText(valueAt(part, 'value')) }];
    case 'textEditGroup':
    case 'notebookEditGroup': {
      const text = lines(...listAt(part, 'edits').flat().map(editedText));
      return [edit(pathOf(part), contains(lastInput, text) ? '' : text)];
    }
    case 'workspaceEdit':
      return listAt(part, 'edits').map((each) =>
        edit(...['oldResource', 'newResource'].map((key) => pathOf(valueAt(each, key)))),
      );
    case 'warning':
    case 'progressMessage':
    case 'progressTask':
    case 'progressTaskSerialized':
      return [noteOf('content')];
    case 'confirmation':
    case 'elicitationSerialized':
      return [noteOf('title', 'message'), answer(valueAt(part, 'acceptedResult'))];
    case 'questionCarousel':
      return listAt(part, 'questions').flatMap((question) => [
        note(questionIn(question)),
        answer(valueAt(part, 'data', textAt(question, 'id') ?? '')),
      ]);
    case 'hook':
      return [noteOf('stopReason', 'systemMessage')];
    case 'pullRequest':
      return [noteOf('title', 'description')];
    case 'command':
      return [note(`[Button: ${textAt(part, 'command', 'title') ?? ''}]`)];
    default:
      return SILENT.includes(kind) ? [] : [note(`[${kind}]`)];
  }
}

const reply = (text: string): Message => ({ role: 'assistant', text });

function edit(...texts: (string | undefined)[]): Message {
  return { role: 'tool-call', tool: 'edit', text: lines(...texts) };
}

function editedText(each: unknown): string {
  const cells = listAt(each, 'cells').map((cell) => textAt(cell, 'source'));
  return lines(textAt(each, 'text'), textAt(each, 'edit', 'text'), ...cells);
}

/** Of a symbol, a file, or a place in a file. */
function referenceName(part: unknown): string {
  const target = valueAt(part, 'inlineReference');
  return (
    textAt(part, 'name') ?? textAt(target, 'name') ?? path.posix.basename(pathOf(target) ?? '')
  );
}

function questionIn(question: unknown): string {
  const options = listAt(question, 'options').map((each) => `- ${textAt(each, 'label') ?? ''}`);
  return lines(textAt(question, 'title'), markdown(valueAt(question, 'message')), ...options);
}

function answer(given: unknown): Message {
  const chosen = ['selectedValue', 'selectedValues', 'freeformValue'].map((key) =>
    plainText(valueAt(given, key)),
  );
  return { role: 'user', text: lines(...chosen) || plainText(given) };
}
