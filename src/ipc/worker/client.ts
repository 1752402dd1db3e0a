import { Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import type { Log } from '../../core/context';
import { ask, type Controls } from '../../core/controls';
import { RegistryError } from '../../core/outcomes';
import type { RegistryApi } from '../../core/api';
import type { Machine } from '../../system/environment';
import { messageOf } from '../../system/errors';
import { channelOver, type EditorFunctions, type WorkerFunctions } from './protocol';

export interface ClientOptions {
  script: string;
  machine: Machine;
  log: Log;
  onChange: () => void;
}

/** The registry, in a worker thread that starts with the first call and again after a crash. */
export class RegistryClient {
  readonly registry = new Proxy({} as RegistryApi, {
    get: (_target, method: keyof RegistryApi) => (request: unknown, controls?: Controls) =>
      this.perform(method, request, controls),
  });
  private thread?: { worker: Worker; remote: BirpcReturn<WorkerFunctions, EditorFunctions> };
  private readonly running = new Map<number, Controls>();
  private calls = 0;

  constructor(private readonly options: ClientOptions) {}

  dispose(): void {
    void this.thread?.worker.terminate();
  }

  private async perform(
    method: keyof RegistryApi,
    request: unknown,
    controls: Controls = {},
  ): Promise<unknown> {
    const { remote } = (this.thread ??= this.start());
    const call = ++this.calls;
    this.running.set(call, controls);
    const replied = remote.perform(call, method, request, controls.editor !== undefined);
    const abort = (): void => void remote.abort(call).catch(() => undefined);
    if (controls.signal?.aborted) abort();
    controls.signal?.addEventListener('abort', abort);
    const reply = await replied.finally(() => {
      this.running.delete(call);
      controls.signal?.removeEventListener('abort', abort);
    });
    if ('json' in reply) return reply.json && JSON.parse(reply.json);
    const { error, name = 'Error', code } = reply;
    throw code ? new RegistryError(code, error) : Object.assign(new Error(error), { name });
  }

  private start(): NonNullable<RegistryClient['thread']> {
    const { script, machine, log, onChange } = this.options;
    const worker = new Worker(script, { workerData: machine });
    const functions: EditorFunctions = {
      confirm: (call, question) =>
        ask(this.running.get(call) ?? {}, question).catch((error: unknown) => {
          log('warn', `The question could not be shown: ${messageOf(error)}`);
          return 'unavailable';
        }),
      editor: (call, action, resource) => this.running.get(call)?.editor?.(action, resource),
      progress: (call, progress) => this.running.get(call)?.progress?.(progress),
      found: (call, hit) => this.running.get(call)?.found?.(hit),
      foundSecrets: (call, finding) => this.running.get(call)?.foundSecrets?.(finding),
      log,
      changed: onChange,
    };
    const remote = createBirpc<WorkerFunctions, EditorFunctions>(functions, channelOver(worker));
    worker.on('error', (error) => log('warn', `The registry's thread failed: ${messageOf(error)}`));
    worker.on('exit', () => {
      this.thread = undefined;
      remote.$close(
        new Error('The registry stopped. Its next start finishes the interrupted work.'),
      );
    });
    return { worker, remote };
  }
}
