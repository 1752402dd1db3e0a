import fs from 'node:fs';
import path from 'node:path';
import { symlink } from './files';

/** Every file, folder and link below a folder, parents first. */
export function pathsBelow(folder: string): string[] {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const place = path.join(folder, entry.name);
    return entry.isDirectory() ? [place, ...pathsBelow(place)] : [place];
  });
}

/** Remembers a folder. Returns what puts it back, in place, so that held locks stay held. */
export function saveTree(root: string, isKept: (place: string) => boolean = () => true) {
  const contentOf = (place: string, stats: fs.Stats) =>
    stats.isSymbolicLink() ? fs.readlinkSync(place) : stats.isFile() && fs.readFileSync(place);
  const saved = new Map(
    pathsBelow(root)
      .filter(isKept)
      .map((place) => {
        const stats = fs.lstatSync(place);
        return [place, { stats, content: contentOf(place, stats) }];
      }),
  );
  return () => {
    for (const place of pathsBelow(root).filter(isKept))
      if (!saved.has(place)) fs.rmSync(place, { recursive: true, force: true });
    for (const [place, { stats, content }] of saved) {
      const now = fs.lstatSync(place, { throwIfNoEntry: false });
      if (content === false) {
        if (!now) fs.mkdirSync(place, { mode: stats.mode });
      } else if (typeof content === 'string') {
        if (!now) symlink(content, place);
      } else if (!now || !fs.readFileSync(place).equals(content)) {
        fs.writeFileSync(place, content, { mode: stats.mode });
      }
    }
    for (const [place, { stats }] of saved)
      if (Math.abs(fs.lstatSync(place).mtimeMs - stats.mtimeMs) > 1)
        fs.lutimesSync(place, stats.atimeMs / 1000, stats.mtimeMs / 1000);
  };
}
