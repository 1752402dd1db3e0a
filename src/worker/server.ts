import type { MessagePort } from 'node:worker_threads';
import type { Controls } from '../core/controls';
import { RegistryError } from '../core/outcomes';
import { Registry, type RegistryOptions } from '../core/registry';
import type { Answer } from '../core/results';
import { messageOf } from '../system/errors';
import type { FromWorker, ToWorker } from './protocol';

interface Running {
  abort: AbortController;
  answer?: (answer: Answer) => void;
  editorDone?: (error?: string) => void;
}

export function serveRegistry(
  port: MessagePort,
  options: Pick<RegistryOptions, 'env' | 'agents' | 'scoutScript'>,
): void {
  const send = (message: FromWorker): void => port.postMessage(message);
  const registry = new Registry({
    ...options,
    log: (...entry) => send({ type: 'log', entry }),
    onChange: () => send({ type: 'changed' }),
  });
  const running = new Map<number, Running>();

  async function perform({
    call,
    method,
    request,
    hasEditor,
  }: Extract<ToWorker, { type: 'call' }>): Promise<void> {
    const state: Running = { abort: new AbortController() };
    running.set(call, state);
    const controls: Controls = {
      signal: state.abort.signal,
      progress: (progress) => send({ type: 'progress', call, progress }),
      found: (hit) => send({ type: 'found', call, hit }),
      confirm: (question) =>
        new Promise((resolve) => {
          state.answer = resolve;
          send({ type: 'question', call, question });
        }),
    };
    if (hasEditor) {
      controls.editor = (action, resource) =>
        new Promise((resolve, reject) => {
          state.editorDone = (error) =>
            error === undefined ? resolve() : reject(new Error(error));
          send({ type: 'editor', call, action, resource });
        });
    }
    try {
      send({
        type: 'result',
        call,
        json: JSON.stringify(await registry[method](request as never, controls)),
      });
    } catch (error) {
      const code = error instanceof RegistryError ? error.code : undefined;
      send({ type: 'error', call, message: messageOf(error), code });
    } finally {
      running.delete(call);
    }
  }

  port.on('message', (message: ToWorker) => {
    if (message.type === 'call') void perform(message);
    else if (message.type === 'editorDone') running.get(message.call)?.editorDone?.(message.error);
    else if (message.type === 'answer') running.get(message.call)?.answer?.(message.answer);
    else running.get(message.call)?.abort.abort();
  });
}
