/** PowerShell itself takes about a second, so an answer is never much fresher than this. */
const RECENT_MS = 3000;
/** Idle work takes a failure for an answer this long, or it would start the program at every look. */
const FAILURE_MS = 60_000;
const MOST_ANSWERS = 500;

// Values for `since`: the moment after which an answer will do.
export const ANY_TIME = 0;
export const ONLY_NEW = Infinity;
export const recently = (): number => Date.now() - RECENT_MS;

interface Answer {
  value: Promise<unknown>;
  /** Absent while it is awaited. */
  givenAt?: number;
  hasFailed?: boolean;
}

/** The answers of programs that are slow to start. */
export class RecentAnswers {
  private readonly answers = new Map<string, Answer>();

  get<T>(question: string, since: number, ask: () => Promise<T>): Promise<T> {
    const kept = this.answers.get(question);
    const now = Date.now();
    const givenAt = kept?.givenAt;
    const earliest = kept?.hasFailed ? Math.max(since, now - FAILURE_MS) : since;
    // A time in the future means that the clock was set back.
    const willDo =
      givenAt === undefined ? since !== ONLY_NEW : givenAt > earliest && givenAt <= now;
    if (kept && willDo) return kept.value as Promise<T>;
    if (this.answers.size >= MOST_ANSWERS) this.answers.clear();
    const value = ask().finally(() => (answer.givenAt = Date.now()));
    const answer: Answer = { value };
    value.catch(() => (answer.hasFailed = true));
    this.answers.set(question, answer);
    return value;
  }
}
