/** Runs `work` at most once at a time, `delayMs` after a call; calls meanwhile merge into one more. */
export class Throttle {
  private timer?: NodeJS.Timeout;
  private running = false;
  private again = false;
  private disposed = false;

  constructor(
    private readonly work: () => Promise<void>,
    private readonly delayMs: number,
    private readonly onError: (error: unknown) => void,
  ) {}

  request(): void {
    if (this.running) this.again = true;
    else if (!this.disposed) this.timer ??= setTimeout(() => void this.run(), this.delayMs);
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
  }

  private async run(): Promise<void> {
    this.timer = undefined;
    this.running = true;
    this.again = false;
    await this.work().catch(this.onError);
    this.running = false;
    if (this.again) this.request();
  }
}
