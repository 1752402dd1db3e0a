import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import type { Question } from '../../core/controls';
import type { Answer } from '../../model/result';
import { placeOf, windowsFolder, type Announcement } from '../../system/editor-windows';
import type { Environment, Machine } from '../../system/environment';
import { makeFolder, PRIVATE_FILE, randomToken, writeDurably } from '../../system/files';
import { rmSync } from '../../system/fs';
import { withHostnames } from '../../system/hosts';
import { encodeMessage, readMessage, requestSchema, type DeletedNotice } from './protocol';

/** macOS allows 104 bytes, and Linux 108. */
const LONGEST_SOCKET_PATH = 100;

export interface WindowHandlers {
  /** The signal aborts when the asker has stopped waiting. */
  ask(question: Question, client: string, signal: AbortSignal): Promise<Answer>;
  deleted(notice: DeletedNotice): void;
}

export type WindowState = Pick<Announcement, 'terminalPids' | 'focusedAt'>;

/** An editor window's presence in the registry's home, and its socket. */
export class WindowListener {
  private writing = Promise.resolve();
  private closed = false;

  private constructor(
    private readonly file: string,
    private readonly fixed: Omit<Announcement, keyof WindowState>,
    private readonly server: net.Server,
    private readonly spareFolder?: string,
  ) {}

  static async open(machine: Environment, handlers: WindowHandlers): Promise<WindowListener> {
    const base = path.join(windowsFolder(machine), randomToken());
    await makeFolder(path.dirname(base));
    const { socket, spareFolder } = socketFor(machine, base);
    const token = randomToken() + randomToken();
    const server = net.createServer((connection) => void serve(connection, token, handlers));
    await once(server.listen(socket), 'listening');
    if (machine.platform !== 'win32') fs.chmodSync(socket, PRIVATE_FILE);
    const me = await machine.processes.find(process.pid).catch(() => undefined);
    const fixed = {
      // This notes the name too, so that a server finds the window after the name has changed.
      place: await placeOf(await withHostnames(machine)),
      pid: process.pid,
      start: me?.start ?? '',
      socket,
      token,
      editor: machine.editor,
    };
    return new WindowListener(`${base}.json`, fixed, server, spareFolder);
  }

  announce(state: WindowState): Promise<void> {
    const write = async (): Promise<void> => {
      if (!this.closed) await writeDurably(this.file, JSON.stringify({ ...this.fixed, ...state }));
    };
    return (this.writing = this.writing.then(write, write));
  }

  dispose(): void {
    this.closed = true;
    this.server.close();
    rmSync(this.file, { force: true });
    if (this.spareFolder) rmSync(this.spareFolder, { recursive: true, force: true });
  }
}

function socketFor(
  { platform, tmpdir }: Machine,
  base: string,
): { socket: string; spareFolder?: string } {
  if (platform === 'win32')
    return { socket: `\\\\.\\pipe\\session-registry-${path.basename(base)}` };
  const fits = (socket: string): boolean => Buffer.byteLength(socket) <= LONGEST_SOCKET_PATH;
  if (fits(`${base}.sock`)) return { socket: `${base}.sock` };
  const parent = fits(path.join(tmpdir, 'registry-XXXXXX', 'sock')) ? tmpdir : '/tmp';
  const spareFolder = fs.mkdtempSync(path.join(parent, 'registry-'));
  return { socket: path.join(spareFolder, 'sock'), spareFolder };
}

async function serve(
  connection: net.Socket,
  token: string,
  handlers: WindowHandlers,
): Promise<void> {
  const gone = new AbortController();
  connection.on('close', () => gone.abort());
  const request = await readMessage(connection, requestSchema);
  if (request?.token !== token) return void connection.destroy();
  if (request.type === 'deleted') {
    handlers.deleted(request);
    return void connection.end();
  }
  const asking = handlers.ask(request.question as Question, request.client, gone.signal);
  connection.end(encodeMessage({ answer: await asking.catch(() => 'unavailable') }));
}
