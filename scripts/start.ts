// usage: npm start [-- --demo]
import { spawn, spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { fillDemoHome } from '../test/fixtures/demo';
import {
  installCodeServer,
  installExtension,
  profileArgs,
  serve,
  type Profile,
} from './tools/code-server';
import { onPath, PROJECT } from './tools/shell';
import { makeThrowawayHome, throwawayVariables } from './tools/throwaway';

// For good, and from the start: Ctrl+C reaches us twice, directly and through npm, and a signal with no
// listener would end us before the demo's home is removed.
const interrupted = new Promise((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
});

/** In a remote window's terminal `code` only talks to that window, and cannot start another editor. */
function desktopCode(): string | undefined {
  const code = onPath('code');
  return code?.includes('remote-cli') ? undefined : code;
}

async function openDesktop(code: string, profile: Profile, demoFolder?: string): Promise<void> {
  // A demo needs an editor of its own: a running one would ignore our variables. Wait for its end.
  const own = demoFolder ? [...profileArgs(profile), '--wait', demoFolder] : [];
  const args = ['--new-window', `--extensionDevelopmentPath=${PROJECT}`, ...own];
  const options = { env: profile.variables, stdio: 'inherit' } as const;
  if (process.platform !== 'win32') {
    const editor = spawn(code, args, options);
    void interrupted.then(() => editor.kill());
    return void (await once(editor, 'exit'));
  }
  spawnSync([code, ...args].map((arg) => `"${arg}"`).join(' '), { ...options, shell: true });
}

async function openInBrowser(profile: Profile, folder: string, trusted: boolean): Promise<void> {
  const server = installCodeServer();
  const password = randomBytes(12).toString('base64url');
  // The digest form needs no native module, which npm's build of code-server lacks.
  const variables = {
    ...profile.variables,
    HASHED_PASSWORD: createHash('sha256').update(password).digest('hex'),
  };
  installExtension(server, profile);
  const serving = await serve(server, { ...profile, variables }, [
    '--auth',
    'password',
    ...(trusted ? ['--disable-workspace-trust'] : []),
  ]);
  console.log(`\nOpen      ${serving.origin}/?folder=${encodeURI(folder)}`);
  console.log(
    `Password  ${password}\n\nSession Registry is in the activity bar. Ctrl+C stops the editor.`,
  );
  await interrupted;
  await serving.stop();
}

async function main(): Promise<void> {
  const { demo } = parseArgs({ options: { demo: { type: 'boolean' } } }).values;
  const home = demo ? makeThrowawayHome() : undefined;
  try {
    const demoFolder = home && fillDemoHome(home);
    const profile = home
      ? { folder: path.join(home, 'editor'), variables: throwawayVariables(home) }
      : { folder: path.join(PROJECT, '.tools', 'editor'), variables: process.env };
    console.log(
      home
        ? `Demo sessions are in ${home}, until the editor ends.`
        : 'This editor works on your real sessions.',
    );
    const code = desktopCode();
    if (code) await openDesktop(code, profile, demoFolder);
    else await openInBrowser(profile, demoFolder ?? PROJECT, demoFolder !== undefined);
  } finally {
    if (home) fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
