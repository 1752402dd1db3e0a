import * as vscode from 'vscode';
import type { Confirm, Question } from '../core/controls';
import { describeLeftOut } from '../core/wording';
import { oneLine } from '../system/text';
import { review } from './pages/review';

/** Native dialogs do not scroll: more lines would push their buttons off the screen. */
const MOST_LINES = 15;
const MOST_LEFT_OUT = 3;
const KEEP = 'Keep';

export function onBehalfOf(asker: string, question: Question): Question {
  return { ...question, message: `${oneLine(asker)} asks: ${question.message}` };
}

export const confirmWithModal: Confirm = async (question, signal) => {
  const { message, consequence, lines, action, irreversible } = question;
  const fits = lines.length <= MOST_LINES;
  if (!fits && !(await review(question, signal))) return 'cancelled';
  const listed = fits
    ? lines.map((line) => `• ${line}`)
    : [`All ${lines.length} in the list that you have just reviewed.`];
  const leftOut = describeLeftOut(question, MOST_LEFT_OUT).map((line, index) =>
    index ? `• ${line}` : `\n${line}`,
  );
  const detail = [...listed, ...leftOut, '', consequence].join('\n');
  // Enter presses the first button.
  const buttons = irreversible ? [KEEP, action] : [action];
  const choice = await vscode.window.showWarningMessage(
    message,
    { modal: true, detail },
    ...buttons,
  );
  if (signal?.aborted) {
    // An extension cannot close a modal, so the answer can come after the request has ended.
    if (choice === action)
      void vscode.window.showWarningMessage('That request had already ended. Nothing was changed.');
    return 'cancelled';
  }
  if (choice === action) return 'accepted';
  return choice === KEEP ? 'declined' : 'cancelled';
};
