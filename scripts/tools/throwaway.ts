import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

// The product deletes agents' data and ends their processes, so tests and demos never see a real home.

const SYSTEM_PATH =
  process.platform === 'win32'
    ? ['System32', 'System32/WindowsPowerShell/v1.0']
        .map((name) => path.join(process.env.SystemRoot ?? '', name))
        .concat(path.join(process.env.ProgramFiles ?? 'C:\\Program Files', 'Git', 'cmd'))
    : ['/usr/bin', '/bin', '/usr/sbin'];
// Not CI: agents act otherwise with it, and Gemini CLI will not open its terminal interface.
const HARMLESS = [
  'NODE_COMPILE_CACHE',
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'SystemRoot',
  'ComSpec',
  'PATHEXT',
];

export function makeThrowawayHome(parent = os.tmpdir()): string {
  // A short name, since socket paths below it are limited to about 100 bytes.
  return fs.realpathSync.native(fs.mkdtempSync(path.join(parent, 'sr-')));
}

/** All the variables for a program in that home. No key or agent's variable is inherited. */
export function throwawayVariables(home: string): Record<string, string> {
  const temp = path.join(home, 'tmp');
  fs.mkdirSync(temp, { recursive: true });
  const harmless = HARMLESS.flatMap((name) =>
    process.env[name] ? [[name, process.env[name]]] : [],
  );
  return {
    ...Object.fromEntries(harmless),
    HOME: home,
    USERPROFILE: home,
    APPDATA: path.join(home, 'AppData', 'Roaming'),
    LOCALAPPDATA: path.join(home, 'AppData', 'Local'),
    TMPDIR: temp,
    TEMP: temp,
    TMP: temp,
    CLAUDE_CODE_TMPDIR: temp,
    LANG: 'C.UTF-8',
    PATH: [path.join(home, 'bin'), path.dirname(process.execPath), ...SYSTEM_PATH].join(
      path.delimiter,
    ),
  };
}
