import fs from 'node:fs';
import type { Source, StoredImage } from '../../model/message';
import { unlessMissingSync } from '../../system/errors';
import { listAt, textAt } from '../../system/json';
import type { Said } from '../kit/description';
import { imageInFile } from '../kit/messages';
import { imageOf, storeOf } from './places';

export function contentOf(source: Source, message: unknown): Pick<Said, 'text' | 'images'> {
  const blocks = source.sieve ? [] : blocksOf(message);
  return { text: textOf(message), images: blocks.flatMap((block) => imageIn(source, block)) };
}

export function textOf(message: unknown): string {
  return blocksOf(message)
    .map((block) => {
      const type = textAt(block, 'type');
      if (type === 'file') return `[file] ${textAt(block, 'attachment', 'name') ?? ''}`.trimEnd();
      return textAt(block, 'text') ?? (type === 'image' ? '[image]' : '');
    })
    .join('\n');
}

/** A tool's result is a block that holds blocks. */
function blocksOf(message: unknown): unknown[] {
  return listAt(message, 'content').flatMap((block) =>
    textAt(block, 'type') === 'tool-result' ? listAt(block, 'content') : block,
  );
}

function imageIn(source: Source, block: unknown): StoredImage[] {
  const id = textAt(block, 'attachment', 'attachmentId') ?? '';
  const digest = /^sha256:([0-9a-f]{64})$/.exec(id)?.[1];
  const mediaType = textAt(block, 'attachment', 'mediaType');
  if (!digest || !mediaType?.startsWith('image/')) return [];
  const file = source.locate(imageOf(storeOf(source.location), digest));
  // A link may lead out of the store.
  const isStored = file !== undefined && unlessMissingSync(() => fs.lstatSync(file))?.isFile();
  return isStored ? imageInFile(file, mediaType) : [];
}
