// usage: npm run package -- [--repository URL] [--ref BRANCH_OR_TAG] [--out FILE]
// A marketplace shows the README away from its files, so its links need the repository's address.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { createVSIX, listFiles, PackageManager } from '@vscode/vsce';

/** The hosts for which vsce knows the addresses of pages and images. */
const REPOSITORY = /^https:\/\/(?:github|gitlab)\.com\/[\w.-]+\/[\w.-]+?(?=(?:\.git)?\/?$)/;

/** A copy of what is packaged, so that the address need not be written into `package.json`. */
async function stageWith(url, folder) {
  for (const file of [
    ...(await listFiles({ packageManager: PackageManager.None })),
    '.vscodeignore',
  ])
    fs.cpSync(file, path.join(folder, file));
  const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8'));
  const repository = { type: 'git', url };
  fs.writeFileSync(
    path.join(folder, 'package.json'),
    JSON.stringify({ ...manifest, repository }, null, 2),
  );
}

async function main() {
  const text = { type: 'string' };
  const { values } = parseArgs({ options: { repository: text, ref: text, out: text } });
  const common = {
    packagePath: path.resolve(values.out ?? 'session-registry.vsix'),
    dependencies: false,
  };
  if (values.repository === undefined) {
    if (values.ref) throw new Error('--ref needs --repository.');
    return createVSIX({ ...common, allowMissingRepository: true, rewriteRelativeLinks: false });
  }
  const url = REPOSITORY.exec(values.repository)?.[0];
  if (!url)
    throw new Error(
      '--repository takes the HTTPS address of a project on github.com or gitlab.com.',
    );
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'session-registry-'));
  try {
    await stageWith(url, cwd);
    await createVSIX({ ...common, cwd, githubBranch: values.ref });
  } finally {
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
