import stringWidth from 'string-width';
import type { Question } from '../core/controls';
import { describeLeftOut } from '../core/wording';
import { abbreviateHome, type Environment } from '../system/environment';
import { codeOf } from '../system/errors';
import { writePreview } from '../system/preview-files';
import { wrap } from '../system/wrap';
import type { Habits } from './clients';

/** What a form that cuts its message shows, in a terminal of 60 columns. */
const CUT_FORM = { lines: 4, columns: 54 };
/** Any form holds one session, unless much has to be said about it. */
const LONGEST_ALONE = 400;

export interface FormMessage extends Disposable {
  text: string;
}

/** A question's text for a client's form. A list that the form may not hold is also put in a file. */
export async function formMessage(
  env: Environment,
  question: Question,
  { cutsForms }: Habits,
): Promise<FormMessage> {
  const { message, lines, consequence } = question;
  const leftOut = describeLeftOut(question);
  const listed = [...lines.map((line) => `- ${line}`), '', ...leftOut, consequence];
  const inline = (text: string[]): FormMessage => ({
    text: text.join('\n'),
    [Symbol.dispose]: () => undefined,
  });
  const [only = ''] = lines;
  if (lines.length <= 1 && leftOut.length === 0 && only.length <= LONGEST_ALONE) {
    if (!cutsForms) return inline([message, '', ...listed]);
    // The form has the consequence in its field too.
    const wrapped = [message, only].flatMap((line) => wrap(line, CUT_FORM.columns));
    const isWhole = wrapped.every((line) => stringWidth(line) <= CUT_FORM.columns);
    if (isWhole && wrapped.length <= CUT_FORM.lines) return inline(wrapped);
  }
  try {
    const preview = await writePreview(env, [message, '', ...listed, ''].join('\n'));
    const name = cutsForms ? cutName(env, preview.file) : [preview.file];
    // The first line says what the path is, since a cut form leaves only two more for it.
    const head = `${message} ${cutsForms ? 'Read:' : 'Read the whole list in:'}`;
    // A long form shows either its first lines or its last.
    const text = [head, ...name, '', ...listed, `The whole list: ${preview.file}`].join('\n');
    return { text, [Symbol.dispose]: () => preview.remove() };
  } catch (error) {
    // A full disk is a reason to purge, and must not prevent it.
    const advice = `The list could not be saved (${codeOf(error) ?? 'an error'}).`;
    return inline([message, advice, 'Say no unless you can read all of it here.', ...listed]);
  }
}

function cutName(env: Environment, file: string): string[] {
  const name = file.length <= CUT_FORM.columns ? file : abbreviateHome(env, file);
  const columns = Math.max(CUT_FORM.columns, Math.ceil(name.length / 2));
  return [name.slice(0, columns), name.slice(columns)].filter(Boolean);
}
