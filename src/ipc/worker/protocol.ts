import type { MessagePort, Worker } from 'node:worker_threads';
import type { ChannelOptions } from 'birpc';
import type { Log } from '../../core/context';
import type { EditorAction, Progress, Question } from '../../core/controls';
import type { RegistryApi } from '../../core/api';
import type { Answer, Code, Finding, Hit } from '../../model/result';

// The registry runs in a worker thread, so that no scan or database ever blocks the editor.
// Functions and signals cannot cross threads, so each call has a number that stands for its controls.

/** A result goes as JSON, which the editor's thread reads faster than a cloned listing. */
export type Reply = { json: string | undefined } | { error: string; name?: string; code?: Code };

export interface WorkerFunctions {
  perform(
    call: number,
    method: keyof RegistryApi,
    request: unknown,
    hasEditor: boolean,
  ): Promise<Reply>;
  abort(call: number): void;
}

export interface EditorFunctions {
  confirm(call: number, question: Question): Promise<Answer>;
  editor(call: number, action: EditorAction, resource: string): Promise<void> | undefined;
  progress(call: number, progress: Progress): void;
  found(call: number, hit: Hit): void;
  foundSecrets(call: number, finding: Finding): void;
  log: Log;
  changed(): void;
}

/** For birpc, on either end. A question may stay up for hours, so nothing times out. */
export function channelOver(port: Worker | MessagePort): ChannelOptions & { timeout: number } {
  return {
    post: (message) => port.postMessage(message),
    on: (receive) => port.on('message', receive),
    timeout: -1,
  };
}
