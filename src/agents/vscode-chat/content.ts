import type { StoredImage } from '../../model/message';
import { isObject, listAt, textAt, valueAt } from '../../system/json';
import { inlineImage } from '../kit/messages';

// The forms in which a chat stores text, places and bytes.

export function markdown(value: unknown): string {
  return textAt(value) ?? textAt(value, 'value') ?? '';
}

export function lines(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join('\n');
}

/** Of a URI, or of a place in one. */
export function pathOf(target: unknown): string | undefined {
  return textAt(target, 'path') ?? textAt(target, 'uri', 'path');
}

/** Apart from white space, which a terminal or an editor may have changed. */
export function contains(whole: string, part: string): boolean {
  return whole.replace(/\s+/g, '').includes(part.replace(/\s+/g, ''));
}

/** Bytes are stored as base64, bare or wrapped, or as JSON writes a `Buffer` or a `Uint8Array`. */
export function imageIn(bytes: unknown, mediaType: string | undefined): StoredImage[] {
  const encoded = textAt(bytes) ?? textAt(bytes, '$base64');
  if (encoded !== undefined) return inlineImage(encoded, mediaType);
  if (!isObject(bytes) || !mediaType?.startsWith('image/')) return [];
  const numbers = valueAt(bytes, '0') === undefined ? listAt(bytes, 'data') : Object.values(bytes);
  const read = (): string => Buffer.from(numbers as number[]).toString('base64');
  return numbers.length > 0 ? [{ mediaType, read }] : [];
}
