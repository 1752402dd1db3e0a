/** PowerShell itself takes about a second, so an answer is never much fresher than this. */
const RECENT_MS = 3000;
const MOST_ANSWERS = 500;

// Values for `since`: the moment after which an answer will do.
export const ANY_TIME = 0;
export const ONLY_NEW = Infinity;
export const recently = (): number => Date.now() - RECENT_MS;

interface Answer {
  value: Promise<unknown>;
  /** Absent while it is awaited. */
  givenAt?: number;
}

/** The answers of programs that are slow to start. A failure is an answer too, or idle work would repeat it. */
export class RecentAnswers {
  private readonly answers = new Map<string, Answer>();

  get<T>(question: string, since: number, ask: () => Promise<T>): Promise<T> {
    const kept = this.answers.get(question);
    const now = Date.now();
    const givenAt = kept?.givenAt;
    // A time in the future means that the clock was set back.
    const willDo = givenAt === undefined ? since !== ONLY_NEW : givenAt > since && givenAt <= now;
    if (kept && willDo) return kept.value as Promise<T>;
    if (this.answers.size >= MOST_ANSWERS) this.answers.clear();
    const value = ask().finally(() => (answer.givenAt = Date.now()));
    const answer: Answer = { value };
    this.answers.set(question, answer);
    return value;
  }
}
