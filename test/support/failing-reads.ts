// Root can read a file of any mode, and no test can break a disk, so these make the calls fail.
import path from 'node:path';

const fs = process.getBuiltinModule('node:fs');
const sqlite = process.getBuiltinModule('node:sqlite');

/** They need the content. The others only need to get to the entry. */
const READING = ['open', 'readFile', 'readdir', 'opendir', 'copyFile', 'appendFile', 'readlink'];
const REACHING = ['stat', 'lstat', 'statfs', 'access', 'realpath', 'utimes', 'chmod', 'link'];
const CHANGING = ['mkdir', 'rename', 'rm', 'rmdir', 'unlink', 'writeFile'];

type Call = (...args: unknown[]) => unknown;

export function replacing() {
  const undos: (() => void)[] = [];
  return {
    replace(owner: object, name: string, by: (original: Call) => Call) {
      const original = Reflect.get(owner, name) as Call;
      Reflect.set(owner, name, Object.assign(by(original), original));
      undos.push(() => Reflect.set(owner, name, original));
    },
    undo: () => undos.reverse().forEach((undo) => undo()),
  };
}

/**
 * With `EACCES` the place is as with mode 000: it can be seen but not opened, and nothing below it
 * can be reached. With `EIO` even looking at it fails. Returns the undo.
 */
export function failReads(place: string, code: 'EACCES' | 'EIO') {
  const { replace, undo } = replacing();
  const fails = (name: string, target: unknown) =>
    typeof target === 'string' &&
    (target.startsWith(place + path.sep) ||
      (target === place && (code === 'EIO' || READING.includes(name))));
  const guarded = (name: string) => (original: Call) =>
    function (this: unknown, ...args: unknown[]) {
      if (!fails(name, args[0]) && !(name === 'rename' && fails(name, args[1])))
        return original.apply(this, args);
      throw Object.assign(new Error(`${code}: injected, ${name} '${args[0]}'`), { code });
    };
  replace(fs.realpathSync, 'native', guarded('realpath'));
  for (const name of [...READING, ...REACHING, ...CHANGING]) {
    replace(fs, `${name}Sync`, guarded(name));
    replace(fs.promises, name, (original) => {
      const call = guarded(name)(original);
      return async (...args) => call(...args);
    });
  }
  replace(fs, 'existsSync', (original) => (file) => !fails('stat', file) && original(file));
  replace(
    sqlite,
    'DatabaseSync',
    (original) =>
      function (...args) {
        if (!fails('open', args[0])) return Reflect.construct(original, args);
        const fields = { code: 'ERR_SQLITE_ERROR', errcode: code === 'EIO' ? 10 : 14 };
        throw Object.assign(new Error('unable to open database file'), fields);
      },
  );
  return undo;
}

/** For a file that cannot be written, such as one in `/proc`. Returns the undo. */
export function garbleReads(place: string, content: Buffer | string) {
  const { replace, undo } = replacing();
  const answer = (encoding: unknown) => (encoding ? content.toString() : Buffer.from(content));
  const reading = (original: Call) => (file: unknown, encoding: unknown) =>
    file === place ? answer(encoding) : original(file, encoding);
  replace(fs, 'readFileSync', reading);
  replace(fs.promises, 'readFile', (original) => async (file, encoding) => {
    return reading(original)(file, encoding);
  });
  return undo;
}
