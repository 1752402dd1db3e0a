import type { ProgramInFolder } from '../../system/processes/snapshot';
import type { RunningProgram } from '../../system/processes/table';
import type { Store } from '../kit/description';
import { commandLineOf } from '../kit/programs';
import { DESKTOP_APP } from './desktop';

/** The native installer names each release's program after its version, and teammates run that. */
const NATIVE_RELEASE = String.raw`^(?:"[^"]*|\S*)[\\/]claude[\\/]versions[\\/][\d.]+"?(?:\s|$)`;
const CLAUDE = new RegExp(
  `${commandLineOf('claude', 'claude-code/cli.js').source}|${NATIVE_RELEASE}`,
  'i',
);
/** The same program also runs as a daemon, a server and other helpers, which hold no session. */
const HELPER =
  /^(?:"[^"]*"|[^"\s]\S*)(?:\s+(?:"[^"]*|\S*)[\\/](?:claude|cli\.js)"?)?\s+(?:mcp|daemon|agents|attach|logs|stop|rm|doctor|update|install|auth|plugin|remote-control|(?:--)?bg-[\w-]+|--chrome-native-host|--claude-in-chrome-mcp|--ripgrep|--version)(?:\s|$)/;

/** The processes of Claude Code that can have a session open. Rejects when the system will not say. */
export async function claudeProcesses({ processes }: Store): Promise<ProgramInFolder[]> {
  return (await processes.programs(CLAUDE)).filter(
    ({ commandLine }) => !DESKTOP_APP.test(commandLine) && !HELPER.test(commandLine),
  );
}

export function optionOf({ commandLine }: RunningProgram, option: string): string | undefined {
  return new RegExp(`\\s${option}[= ]"?([^\\s"]+)`).exec(commandLine)?.[1];
}
