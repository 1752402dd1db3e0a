import { spawn, type ChildProcess } from 'node:child_process';
import { messageOf, unlessMissing } from './errors';
import { whenFree } from './sharing';

// Closing any descriptor of a file drops every POSIX lock that the process has on it. In the editor
// we share a process with other extensions, whose SQLite connections would then lose their writes.
// So a file that may be a database is opened by a child, which only passes its bytes on.

/** SQLite locks a database and its `-shm`, and never its WAL or journal. */
const DATABASE_NAME = /\.(?:db3?|sqlite3?|vscdb)(?:-shm)?$/i;

/**
 * Answers a path with that file's first chunk, and an empty text with the next. It is source text, so
 * that it runs wherever we do with no file to find. It ends when its parent does.
 */
const PROGRAM = `
const fs = require('node:fs');
const buffer = Buffer.allocUnsafeSlow(256 * 1024);
let descriptor, left;
function close() {
  if (descriptor !== undefined) fs.closeSync(descriptor);
  descriptor = undefined;
}
process.on('message', (file) => {
  try {
    if (file !== '') {
      close();
      descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      const stats = fs.fstatSync(descriptor);
      left = stats.isFile() ? stats.size : 0;
    }
    const length = left > 0 ? fs.readSync(descriptor, buffer) : 0;
    left = length > 0 ? left - length : 0;
    if (left <= 0) close();
    process.send({ bytes: buffer.subarray(0, length), isLast: left <= 0 });
  } catch ({ code, message }) {
    process.send({ error: { code, message } });
  }
});`;

interface Answer {
  bytes: Buffer;
  isLast: boolean;
  error?: { code?: string; message: string };
}

/** Reads one file at a time through a child process, which starts with the first. */
export class OutsideReader implements Disposable {
  /** Set once the child has ended or could not start. Every read then throws it. */
  failure?: Error;
  private child?: ChildProcess;
  private waiting?: { resolve(answer: Answer): void; reject(error: Error): void };

  /** Aborting `signal` ends the child. */
  constructor(private readonly signal?: AbortSignal) {}

  /** A regular file's bytes. Anything else, and a file that is not there, has none. */
  async *chunks(file: string): AsyncGenerator<Buffer> {
    const first = await unlessMissing(whenFree(file, () => this.ask(file), 'reading'));
    for (let answer = first; answer; answer = await this.ask('')) {
      if (answer.bytes.length > 0) yield answer.bytes;
      if (answer.isLast) return;
    }
  }

  [Symbol.dispose](): void {
    this.child?.kill('SIGKILL');
  }

  private ask(request: string): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      this.waiting = { resolve, reject };
      (this.child ??= this.start()).send(request);
    });
  }

  private start(): ChildProcess {
    const fail = (cause: string): void => {
      this.failure ??= new Error(`the process that reads files failed (${cause})`);
      this.waiting?.reject(this.failure);
    };
    // Only what our own executable, which may be Electron, needs in order to start as Node.
    // eslint-disable-next-line no-restricted-properties -- it is about this process, not a store
    const env = { ELECTRON_RUN_AS_NODE: '1', LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH };
    return spawn(process.execPath, ['-e', PROGRAM], {
      env,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      signal: this.signal,
      killSignal: 'SIGKILL',
      windowsHide: true,
    })
      .on('message', (answer: Answer) => {
        if (answer.error) this.waiting?.reject(Object.assign(new Error(), answer.error));
        else this.waiting?.resolve(answer);
      })
      .on('error', (error) => fail(messageOf(error)))
      .on('exit', (status, endedBy) => fail(endedBy ?? `status ${status}`));
  }
}

export function isNamedLikeDatabase(file: string): boolean {
  return DATABASE_NAME.test(file);
}

/** A database's `-shm` must not be copied: SQLite makes it again, and trusts a stale one. */
export function isSharedMemory(file: string): boolean {
  return file.endsWith('-shm') && isNamedLikeDatabase(file);
}

/** One file's bytes, through a child of its own. */
export async function* readOutside(file: string): AsyncGenerator<Buffer> {
  using reader = new OutsideReader();
  yield* reader.chunks(file);
}
