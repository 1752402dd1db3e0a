import type { Log } from '../core/context';
import type { EditorAction, Progress, Question } from '../core/controls';
import type { RegistryApi } from '../core/registry';
import type { Answer, Code, Hit } from '../core/results';

// The registry runs in a worker thread, so that no scan or database ever blocks the editor.

export type Method = keyof RegistryApi;

export type ToWorker =
  | { type: 'call'; call: number; method: Method; request: unknown; hasEditor: boolean }
  | { type: 'editorDone'; call: number; error?: string }
  | { type: 'answer'; call: number; answer: Answer }
  | { type: 'abort'; call: number };

export type FromWorker =
  /** As JSON, which the editor's thread reads faster than a cloned listing. */
  | { type: 'result'; call: number; json?: string }
  | { type: 'error'; call: number; message: string; code?: Code }
  | { type: 'question'; call: number; question: Question }
  | { type: 'editor'; call: number; action: EditorAction; resource: string }
  | { type: 'progress'; call: number; progress: Progress }
  | { type: 'found'; call: number; hit: Hit }
  | { type: 'log'; entry: Parameters<Log> }
  | { type: 'changed' };
