import type { StoredImage } from '../../model/message';
import { textAt } from '../../system/json';
import { Database } from '../../system/sqlite/database';
import { inlineImage } from '../kit/messages';

// 1.x keeps an attachment as a `data:` address, or only names it. OpenCode 2 keeps it as base64 in
// `data`, or in the table `blob`, where it stays while its session is in the trash.

function mediaTypeOf(file: unknown): string {
  return textAt(file, 'mime') ?? textAt(file, 'mediaType') ?? '';
}

/** What stands for it in a message. */
export function markOf(file: unknown): string {
  if (mediaTypeOf(file).startsWith('image/')) return '[image]';
  return `[${textAt(file, 'filename') ?? textAt(file, 'name') ?? 'file'}]`;
}

export function imagesIn(file: unknown, database: string | undefined): StoredImage[] {
  const [mediaType, hash] = [mediaTypeOf(file), hashOf(file)];
  if (!hash) {
    const address = textAt(file, 'url') ?? textAt(file, 'uri');
    const data = textAt(file, 'data') ?? (address?.startsWith('data:') ? address : undefined);
    return inlineImage(data, mediaType);
  }
  const read = (): string => {
    const bytes = blobOf(hash, database);
    if (!bytes) throw new Error('OpenCode no longer has the image');
    return bytes.toString('base64');
  };
  return mediaType.startsWith('image/') ? [{ mediaType, read }] : [];
}

/** That of a text file or a folder's listing. In 1.x a synthetic part has it. */
export function contentOf(file: unknown, database: string | undefined): string {
  if (!/^text\/|^application\/x-directory$/.test(mediaTypeOf(file))) return '';
  const hash = hashOf(file);
  const bytes = hash ? blobOf(hash, database) : Buffer.from(textAt(file, 'data') ?? '', 'base64');
  return bytes?.toString('utf8') ?? '';
}

function hashOf(file: unknown): string | undefined {
  return /^media:([0-9a-f]{64})$/.exec(textAt(file, 'uri') ?? '')?.[1];
}

function blobOf(hash: string, file: string | undefined): Buffer | undefined {
  using database = file === undefined ? undefined : Database.open(file);
  if (!database?.has('blob', 'hash', 'data')) return undefined;
  const data = database.all('SELECT data FROM blob WHERE hash = ?', hash)[0]?.data;
  return data instanceof Uint8Array ? Buffer.from(data) : undefined;
}
