import { once } from 'node:events';
import type { TestHome } from './home';

/** The flag with which Node opens a file on Windows as a virus scanner does: shared with nobody. */
const EXCLUSIVELY = 0x10000000;

const HOLDER = `
  const fs = require('node:fs');
  process.on('message', ({ files, forMs, flags, append }) => {
    const held = files.map((file) => fs.openSync(file, flags));
    process.send('held');
    if (forMs === undefined) return;
    setTimeout(() => {
      if (append) held.forEach((each) => fs.writeSync(each, append));
      process.exit();
    }, forMs);
  });`;

interface Hold {
  /** Without it, until the holder is released. */
  forMs?: number;
  /** It has the files open as an agent does, and adds this as it lets go. */
  append?: string;
}

/** Has another process hold these files. Windows only. */
export async function hold(home: TestHome, files: string[], { forMs, append }: Hold = {}) {
  const child = home.spawn(process.execPath, ['-e', HOLDER], {
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const ended = once(child, 'exit');
  child.send({ files, forMs, append, flags: append ? 'a' : EXCLUSIVELY });
  await once(child, 'message');
  return { ended, release: () => (child.kill(), ended) };
}
