import type { Answer, Finding, Hit } from '../model/result';

export interface Question {
  kind:
    'delete' | 'stop' | 'purge' | 'redact' | 'shrink' | 'move' | 'discard' | 'connect' | 'setting';
  message: string;
  /** What follows from a yes. */
  consequence: string;
  /** One line for each session. Every line must reach the person, unshortened. */
  lines: string[];
  /** One line for each session that was asked for and is left out, with the reason. */
  leftOut?: string[];
  /** The label of the button that says yes. */
  action: string;
  /** If so, the default answer must be no. */
  irreversible: boolean;
  /** It tells what nobody could know beforehand, so a yes that was given in advance does not count. */
  mustBeRead?: boolean;
}

export type Confirm = (question: Question, signal?: AbortSignal) => Promise<Answer>;

export interface Progress {
  message: string;
  done: number;
  total: number;
}

export type EditorAction = 'release' | 'reopen';

/** How a caller takes part in a change. */
export interface Controls {
  confirm?: Confirm;
  signal?: AbortSignal;
  /** A purge answers only once it has tried to remove its worktrees, not before. */
  waitForCleanup?: boolean;
  progress?: (progress: Progress) => void;
  /** Gets each hit of a search as it is found. */
  found?: (hit: Hit) => void;
  /** Gets each session with secrets as a scan finds it. */
  foundSecrets?: (finding: Finding) => void;
  /** Has the editor delete one of its own sessions, after asking, or load a restored one. */
  editor?: (action: EditorAction, resource: string) => Promise<void>;
}

/** An abort is `cancelled` at once, and a yes that comes after it does nothing. */
export async function ask({ confirm, signal }: Controls, question: Question): Promise<Answer> {
  if (signal?.aborted) return 'cancelled';
  if (!confirm) return 'unavailable';
  const answer = await new Promise<Answer>((resolve, reject) => {
    const abort = (): void => resolve('cancelled');
    signal?.addEventListener('abort', abort);
    confirm(question, signal)
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener('abort', abort));
  });
  return signal?.aborted ? 'cancelled' : answer;
}

/** Returns a function to call each time one of `total` sessions is done. */
export function counter({ progress }: Controls, message: string, total: number): () => void {
  let done = 0;
  progress?.({ message, done, total });
  return () => progress?.({ message, done: ++done, total });
}
