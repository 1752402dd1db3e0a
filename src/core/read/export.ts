import path from 'node:path';
import type { Session } from '../../model/result';
import { unlessMissing } from '../../system/errors';
import { draftOf, exists, PRIVATE_FILE, removeFile } from '../../system/files';
import { fs } from '../../system/fs';
import type { Entry } from '../catalog/entry';
import type { SessionRef } from '../catalog/select';
import type { Context } from '../context';
import { counter, type Controls } from '../controls';
import { RegistryError } from '../outcomes';
import { exportName } from './export-name';
import { assertFreeForExport } from './export-place';
import { documentOf, locateAll } from './transcribe';

export interface ExportRequest {
  refs: SessionRef[];
  format: 'markdown' | 'json';
  /** A file, which is replaced once the export is whole; or a folder, which gets a new file for each session. */
  to: string;
}

export async function exportSessions(
  context: Context,
  { refs, format, to }: ExportRequest,
  controls: Controls,
): Promise<string[]> {
  const entries = await locateAll(context, refs);
  const target = path.resolve(to);
  const stats = await unlessMissing(fs.stat(target));
  if (!stats && !(await exists(path.dirname(target))))
    throw new RegistryError('registry/bad-request', `There is no folder ${path.dirname(target)}.`);
  // Replacing it would remove a device or a pipe.
  if (stats && !stats.isFile() && !stats.isDirectory())
    throw new RegistryError('registry/bad-request', `${target} is neither a file nor a folder.`);
  const groups = stats?.isDirectory() ? entries.map((entry) => [entry]) : [entries];
  const count = counter(controls, 'Exporting', groups.length);
  const files: string[] = [];
  for (const group of groups) {
    const { session } = group[0] as Entry;
    const file = stats?.isDirectory() ? await freeName(target, session, format) : target;
    await assertFreeForExport(context, file);
    await writeWhole(file, documentOf(context, group, { format, signal: controls.signal }));
    files.push(file);
    count();
  }
  return files;
}

async function freeName(
  folder: string,
  session: Session,
  format: ExportRequest['format'],
): Promise<string> {
  for (let copy = 1; ; copy++) {
    const file = path.join(folder, exportName(session, format, copy));
    if (!(await exists(file))) return file;
  }
}

async function writeWhole(file: string, text: AsyncIterable<string>): Promise<void> {
  const draft = draftOf(file);
  try {
    await fs.writeFile(draft, text, { mode: PRIVATE_FILE });
    await fs.rename(draft, file);
  } finally {
    await removeFile(draft);
  }
}
