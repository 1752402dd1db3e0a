import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { RegistryError } from '../core/outcomes';
import type { TranscriptRequest } from '../core/read/transcribe';
import { codeOf } from '../system/errors';
import { forTerminal } from '../system/text';
import { withProgress } from './progress';
import { onlyRefOf, refsOf } from './selection';
import { EXIT, type Command, type Report, type Surroundings } from './surroundings';

export const read: Command = (surroundings, ids, flags) => {
  const format = flags.json ? 'plain-json' : 'text';
  return print(surroundings, { refs: [onlyRefOf(ids, flags)], format, last: flags.last });
};

export const exportSessions: Command = async (surroundings, ids, flags) => {
  const { output: to, json } = flags;
  const refs = refsOf(ids, flags);
  if (refs.length === 0) throw new RegistryError('registry/bad-request', 'Give an id.');
  const isJson = to === undefined ? json : /\.json$/i.test(to);
  const format = flags.format ?? (isJson ? 'json' : 'markdown');
  if (to === undefined) return print(surroundings, { refs, format: json ? 'json' : format });
  const files = await withProgress(surroundings.terminal, ({ report: progress }) =>
    surroundings.registry.export({ refs, format, to }, { progress }),
  );
  return {
    status: EXIT.done,
    json: { files },
    text: () => files.map((file) => `Exported to ${file}`),
    notes: ['A purge does not remove an export.'],
  };
};

/** Streams, since a conversation may not fit in memory. */
async function print(
  { registry, terminal: { output } }: Surroundings,
  request: TranscriptRequest,
): Promise<Report> {
  const pieces = Readable.from(registry.transcribe(request));
  await pipeline(output.isTTY ? pieces.map(forTerminal) : pieces, output, { end: false }).catch(
    (error: unknown) => {
      // A reader such as `head` has seen enough.
      if (codeOf(error) !== 'EPIPE') throw error;
    },
  );
  return { status: EXIT.done, text: () => [] };
}
