import { Worker } from 'node:worker_threads';
import type { Log } from '../core/context';
import { ask, type Controls } from '../core/controls';
import { RegistryError } from '../core/outcomes';
import type { RegistryApi } from '../core/registry';
import type { Machine } from '../system/environment';
import { messageOf } from '../system/errors';
import type { FromWorker, Method, ToWorker } from './protocol';

interface Pending {
  controls: Controls;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

export interface ClientOptions {
  script: string;
  machine: Machine;
  log: Log;
  onChange: () => void;
}

/** The registry, in a worker thread that starts with the first call and again after a crash. */
export class RegistryClient implements RegistryApi {
  readonly list = this.forward('list');
  readonly glimpse = this.forward('glimpse');
  readonly show = this.forward('show');
  readonly read = this.forward('read');
  readonly export = this.forward('export');
  readonly search = this.forward('search');
  readonly resumption = this.forward('resumption');
  readonly rename = this.forward('rename');
  readonly pin = this.forward('pin');
  readonly suggest = this.forward('suggest');
  readonly findSecrets = this.forward('findSecrets');
  readonly traceSecrets = this.forward('traceSecrets');
  readonly retain = this.forward('retain');
  readonly delete = this.forward('delete');
  readonly restore = this.forward('restore');
  readonly purge = this.forward('purge');
  readonly doctor = this.forward('doctor');
  readonly maintain = this.forward('maintain');
  readonly configure = this.forward('configure');

  private worker?: Worker;
  private readonly pending = new Map<number, Pending>();
  private calls = 0;

  constructor(private readonly options: ClientOptions) {}

  dispose(): void {
    void this.worker?.terminate();
  }

  private forward<M extends Method>(method: M): RegistryApi[M] {
    const forwarded = async (request: unknown, controls: Controls = {}): Promise<unknown> => {
      const call = ++this.calls;
      const abort = (): void => this.send({ type: 'abort', call });
      controls.signal?.addEventListener('abort', abort);
      try {
        return await new Promise((resolve, reject) => {
          this.pending.set(call, { controls, resolve, reject });
          this.send({
            type: 'call',
            call,
            method,
            request,
            hasEditor: controls.editor !== undefined,
          });
          if (controls.signal?.aborted) abort();
        });
      } finally {
        this.pending.delete(call);
        controls.signal?.removeEventListener('abort', abort);
      }
    };
    return forwarded as RegistryApi[M];
  }

  private send(message: ToWorker): void {
    if (message.type === 'call') this.worker ??= this.start();
    this.worker?.postMessage(message);
  }

  private start(): Worker {
    const { script, machine, log } = this.options;
    const worker = new Worker(script, { workerData: machine });
    worker.on('message', (message: FromWorker) => this.receive(message));
    worker.on('error', (error) => log('warn', `The registry's thread failed: ${messageOf(error)}`));
    worker.on('exit', () => {
      this.worker = undefined;
      const error = new Error(
        'The registry stopped. Its next start finishes the interrupted work.',
      );
      for (const call of this.pending.values()) call.reject(error);
    });
    return worker;
  }

  private receive(message: FromWorker): void {
    if (message.type === 'log') return this.options.log(...message.entry);
    if (message.type === 'changed') return this.options.onChange();
    const { call } = message;
    const pending = this.pending.get(call);
    if (!pending) return;
    if (message.type === 'result') pending.resolve(message.json && JSON.parse(message.json));
    else if (message.type === 'progress') pending.controls.progress?.(message.progress);
    else if (message.type === 'found') pending.controls.found?.(message.hit);
    else if (message.type === 'editor') {
      pending.controls.editor?.(message.action, message.resource).then(
        () => this.send({ type: 'editorDone', call }),
        (error: unknown) => this.send({ type: 'editorDone', call, error: messageOf(error) }),
      );
    } else if (message.type === 'error') {
      pending.reject(
        message.code
          ? new RegistryError(message.code, message.message)
          : new Error(message.message),
      );
    } else {
      void ask(pending.controls, message.question)
        .catch((error: unknown) => {
          this.options.log('warn', `The question could not be shown: ${messageOf(error)}`);
          return 'unavailable' as const;
        })
        .then((answer) => this.send({ type: 'answer', call, answer }));
    }
  }
}
