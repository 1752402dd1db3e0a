import type { StoredImage } from '../../model/message';
import { textAt, type JsonObject } from '../../system/json';
import { readRecords } from '../../system/lines';
import { inlineImage } from '../kit/messages';

const ASSET = 'session.binary_asset';
const MOST_KEPT = 16;

/** The images of one log. Each is logged once, just before the first event that refers to it. */
export class Images {
  private readonly recent = new Map<string | undefined, string | undefined>();

  constructor(private readonly log: string) {}

  notice({ type, data }: JsonObject): void {
    if (type !== ASSET) return;
    if (this.recent.size >= MOST_KEPT) this.recent.delete(this.recent.keys().next().value);
    this.recent.set(textAt(data, 'assetId'), textAt(data, 'data'));
  }

  /** The image of an attachment or of a tool's binary result, if the log has its bytes. */
  of(item: unknown): StoredImage[] {
    const [id, mediaType] = [textAt(item, 'assetId'), textAt(item, 'mimeType')];
    const data = textAt(item, 'data') ?? (id && this.recent.get(id));
    if (data || !id) return inlineImage(data, mediaType);
    return isImage(item) && mediaType ? [{ mediaType, read: () => this.find(id) }] : [];
  }

  private async find(id: string): Promise<string> {
    for await (const { type, data } of readRecords(this.log, id))
      if (type === ASSET && textAt(data, 'assetId') === id) return textAt(data, 'data') ?? '';
    throw new Error('The session no longer has this image.');
  }
}

export function isImage(item: unknown): boolean {
  return textAt(item, 'mimeType')?.startsWith('image/') === true;
}
