import type { Address } from '../../model/message';
import { RegistryError } from '../outcomes';

/** A place to go on reading from. `rest` is one long message, from that character on. */
export interface Cursor {
  kind: 'from' | 'before' | 'near' | 'rest';
  address: Address;
  character?: number;
}

export function spellCursor({ kind, address, character = 0 }: Cursor): string {
  return [kind, address.offset, address.index, character].join('.');
}

export function parseCursor(text: string): Cursor {
  const [, kind, offset, index, character] =
    /^(from|before|near|rest)\.(\d+)\.(\d+)\.(\d+)$/.exec(text) ?? [];
  if (!kind)
    throw new RegistryError('registry/bad-request', 'Give a cursor as an earlier page had it.');
  return {
    kind: kind as Cursor['kind'],
    address: { offset: Number(offset), index: Number(index) },
    character: Number(character),
  };
}

/** A search's match: its message, and the character at which it starts. */
export function spellHit(digest: string, character: number): string {
  return `${digest}.${character}`;
}

export function parseHit(hit: string): { digest: string; character?: number } {
  const [, digest = hit, character] = /^(\w+)\.(\d+)$/.exec(hit) ?? [];
  return { digest, character: character === undefined ? undefined : Number(character) };
}
