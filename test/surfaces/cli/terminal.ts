import { PassThrough } from 'node:stream';
import { runProgram } from '../../../src/cli/program';
import type { Terminal } from '../../../src/cli/surroundings';
import { CLI, type TestHome } from '../../support/home';

/** Runs the program on a terminal, where the person types `typed` when asked. */
export async function onTerminal(
  home: TestHome,
  args: string[],
  {
    typed = '',
    /** The answers to the questions for a folder. */
    folders = [] as string[],
    columns = 80,
    piped = undefined as string | undefined,
    registry = home.registry(),
  } = {},
) {
  const [keyboard, screen] = [1, 2].map(() =>
    Object.assign(new PassThrough(), { isTTY: true, columns }),
  );
  let shown = '';
  screen.on('data', (text) => {
    shown += text;
    if (String(text).includes('[y/N]')) keyboard.write(typed);
    if (String(text).includes(' now? [')) keyboard.write(folders.shift() ?? '');
  });
  const terminal = {
    input: piped === undefined ? keyboard : new PassThrough().end(piped),
    output: screen,
    errors: screen,
    openKeyboard: () => keyboard,
  } as unknown as Terminal;
  const status = await runProgram(args, { registry, env: home.env, terminal, script: CLI });
  // Without the progress line, which a slow machine shows for anything.
  // eslint-disable-next-line no-control-regex -- it is drawn with a terminal escape
  return { status, raw: shown, shown: shown.replace(/(?:\r\x1b\[K[^\r\n]*)*\r\x1b\[K/g, '') };
}
