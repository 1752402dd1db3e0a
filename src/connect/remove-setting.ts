import { createScanner, findNodeAtLocation, parseTree } from 'jsonc-parser';
import { fs } from '../system/fs';
import { replaceFile } from '../system/rewrite';

/** Takes one member out of a JSON file with comments. The library's own edit takes those beside it too. */
export async function removeSetting(file: string, keys: string[]): Promise<void> {
  const text = await fs.readFile(file, 'utf8');
  // A space in place of a BOM keeps every offset right.
  const root = parseTree(text.replace(/^\ufeff/, ' '));
  const member = root && findNodeAtLocation(root, keys)?.parent;
  if (!member) return;
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const [start, end] = [member.offset, member.offset + member.length];
  const comma =
    commaAfter(text, end) ?? (previous && commaAfter(text, previous.offset + previous.length));
  const kept = (from: number, to: number): string =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const [before, after] = [kept(0, start), kept(end, text.length)];
  const wasAlone = /^[ \t]*\r?\n/.test(after);
  await replaceFile(file, (wasAlone ? before.replace(/\r?\n[ \t]*$/, '') : before) + after);
}

function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}
