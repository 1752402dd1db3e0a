// Installs the dependencies, Node 22 among them, unless they are current. It needs only Node 20.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';

const STAMP = 'node_modules/.installed-from';
const wanted = createHash('sha256').update(fs.readFileSync('package-lock.json')).digest('hex');

if (!fs.existsSync(STAMP) || fs.readFileSync(STAMP, 'utf8') !== wanted) {
  // npm is about to replace our own Node, so it must not run on that one.
  const node = process.env.npm_node_execpath ?? process.execPath;
  const args = [process.env.npm_execpath, 'ci', '--include=dev'];
  const { status } = spawnSync(node, args, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
  fs.writeFileSync(STAMP, wanted);
}
