import type { Progress } from '../core/controls';
import { shorten } from '../system/text';
import type { Terminal } from './surroundings';

/** Shorter work shows nothing. */
const QUIET_MS = 400;
const REDRAW_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

/** One line on a terminal's standard error, which says what long work is doing. */
export class ProgressLine implements Disposable {
  private progress?: Progress;
  private began = performance.now();
  private drawnAt?: number;
  private isPaused = false;
  private readonly timer = setInterval(() => this.draw(), REDRAW_MS).unref();

  constructor(private readonly terminal: Terminal) {}

  /** It draws too, since busy work may keep the timer from running. */
  readonly report = (progress: Progress): void => {
    this.progress = progress;
    this.draw();
  };

  /** Leaves the terminal to a question. */
  async pausedFor<T>(question: () => Promise<T>): Promise<T> {
    this.isPaused = true;
    this.clear();
    try {
      return await question();
    } finally {
      [this.isPaused, this.progress, this.began] = [false, undefined, performance.now()];
    }
  }

  [Symbol.dispose](): void {
    this.isPaused = true;
    clearInterval(this.timer);
    this.clear();
  }

  private draw(): void {
    const now = performance.now();
    if (this.isPaused || now - this.began < QUIET_MS || now - (this.drawnAt ?? 0) < REDRAW_MS)
      return;
    const { errors } = this.terminal;
    if (!errors.isTTY) return;
    const { message = 'Working', done = 0, total = 0 } = this.progress ?? {};
    const count = total > 0 ? ` ${done} of ${total}` : '';
    const line = `${message}${count}… ${Math.floor((now - this.began) / 1000)} s`;
    errors.write(CLEAR_LINE + shorten(line, (errors.columns || 80) - 1));
    this.drawnAt = now;
  }

  private clear(): void {
    if (this.drawnAt !== undefined) this.terminal.errors.write(CLEAR_LINE);
    this.drawnAt = undefined;
  }
}

export async function withProgress<T>(
  terminal: Terminal,
  work: (line: ProgressLine) => Promise<T>,
): Promise<T> {
  using line = new ProgressLine(terminal);
  return await work(line);
}
