import { FileEnds } from '../../system/jsonl-window';

const WINDOW = 64 * 1024;

export interface Workspace {
  name?: string;
  cwd?: string;
  branch?: string;
  updatedAt?: string;
}

/** Reads what it can of a `workspace.yaml`, also of a damaged one. */
export async function readWorkspace(file: string, size: number): Promise<Workspace> {
  const { parseDocument } = await import('yaml');
  using ends = new FileEnds(file, size);
  // The failsafe schema keeps a name such as `2026` or `true` as text.
  const document = parseDocument(ends.head(WINDOW).bytes.toString('utf8'), { schema: 'failsafe' });
  const text = (key: string): string | undefined => {
    const value = document.get(key);
    return typeof value === 'string' && value !== '' ? value : undefined;
  };
  return {
    name: text('name') ?? text('summary'),
    cwd: text('cwd'),
    branch: text('branch'),
    updatedAt: text('updated_at'),
  };
}
