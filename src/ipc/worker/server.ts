import type { MessagePort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import type { Controls } from '../../core/controls';
import { RegistryError } from '../../core/outcomes';
import { Registry, type RegistryOptions } from '../../core/registry';
import { messageOf } from '../../system/errors';
import { withMaskedTitles } from '../../system/masking';
import { channelOver, type EditorFunctions, type WorkerFunctions } from './protocol';

export function serveRegistry(
  port: MessagePort,
  options: Omit<RegistryOptions, 'log' | 'onChange'>,
): void {
  const running = new Map<number, AbortController>();
  const functions: WorkerFunctions = {
    async perform(call, method, request, hasEditor) {
      const abort = new AbortController();
      running.set(call, abort);
      const controls: Controls = {
        signal: abort.signal,
        progress: (progress) => void editor.progress(call, progress),
        found: (hit) => void editor.found(call, hit),
        foundSecrets: (finding) => void editor.foundSecrets(call, finding),
        confirm: (question) => editor.confirm(call, question),
        editor: hasEditor ? (...request) => editor.editor(call, ...request) : undefined,
      };
      try {
        // Here, so that no view can show a key in a title, and the rules stay off the editor's thread.
        const result = await withMaskedTitles(await registry[method](request as never, controls));
        return { json: JSON.stringify(result) };
      } catch (error) {
        const code = error instanceof RegistryError ? error.code : undefined;
        return { error: messageOf(error), name: (error as Error | undefined)?.name, code };
      } finally {
        running.delete(call);
      }
    },
    abort: (call) => running.get(call)?.abort(),
  };
  const editor = createBirpc<EditorFunctions, WorkerFunctions>(functions, {
    ...channelOver(port),
    eventNames: ['progress', 'found', 'foundSecrets', 'log', 'changed'],
  });
  const registry = new Registry({
    ...options,
    log: (...entry) => void editor.log(...entry),
    onChange: () => void editor.changed(),
  });
}
