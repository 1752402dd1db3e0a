import type { Question } from '../../src/core/controls';
import type { Answer, Result } from '../../src/model/result';

export const YES = { confirm: async () => 'accepted' as const };

/** A person who gives these answers in turn. A function runs while its question is up. */
export function answering(...answers: (Answer | (() => Promise<Answer>))[]) {
  const questions: Question[] = [];
  const confirm = async (question: Question) => {
    const answer = answers[questions.push(question) - 1];
    if (answer === undefined) throw new Error(`Unexpected question: ${question.message}`);
    return typeof answer === 'function' ? answer() : answer;
  };
  return { confirm, questions };
}

export const byId = (...ids: string[]) => ids.map((id) => ({ id }));

/** Each outcome as its code or, without one, its name. */
export const verdicts = ({ outcomes }: Result) =>
  outcomes.map(({ code, outcome }) => code ?? outcome);
