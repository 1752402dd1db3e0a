import fs from 'node:fs';
import path from 'node:path';
import { unlessMissingSync } from './errors';
import { readFileSync } from './fs';
import { look, type Look } from './look';

/**
 * Whether something is at a path, following links. Behind a link that leads nowhere, such as to a
 * disk that is not mounted, anything may exist.
 */
export function lookAtPath(target: string): Promise<Look<fs.Stats>> {
  return look(() => statUnlessAbsent(target));
}

/** As `lookAtPath`, for code that cannot wait. It throws where that is `unknown`. */
export function statUnlessAbsent(target: string): fs.Stats | undefined {
  const stat = (place: string, how: fs.StatSyncFn = fs.statSync): fs.Stats | undefined =>
    unlessMissingSync(() => how(place, { throwIfNoEntry: false }));
  const stats = stat(target);
  for (let place = target; !stats;) {
    // Only on Windows can a root be missing: a drive that is unplugged, or a share that is offline.
    if (place === path.dirname(place))
      throw Object.assign(new Error(`${place} cannot be reached`), { code: 'ENODEV' });
    if (stat(place, fs.lstatSync))
      throw Object.assign(new Error(`${place} is a link that leads nowhere`), { code: 'ENOLINK' });
    place = path.dirname(place);
    if (stat(place)) break;
  }
  return stats;
}

/** A small file's text, or `undefined` if there is none. A link that leads nowhere is an error. */
export function readIfThere(file: string): string | undefined {
  const text = unlessMissingSync(() => readFileSync(file, 'utf8'));
  if (text === undefined && unlessMissingSync(() => fs.lstatSync(file))?.isSymbolicLink())
    throw new Error(`${file} is a link that leads nowhere`);
  return text;
}
