const NATIVE = /^(?:"(?:[^"]*[\\/])?|\S*[\\/])?copilot(?:\.exe)?"?(?:\s|$)/;
const IN_NODE =
  /^(?:"[^"]*node[^"]*"|\S*node\S*)\s+(?:-\S+\s+)*(?:"[^"]*|\S*)(?:@github[\\/]copilot[\\/][\w-]+\.js|[\\/]copilot)"?(?:\s|$)/;
const SERVING = /\s--(?:server|headless|acp|ui-server|ahp-host|embedded-host)(?:[\s=]|$)/;
const WITHOUT_TERMINAL = /\s(?:-p|--prompt|--server|--headless|--acp)(?:[\s=]|$)/;
const ONE_PROMPT = /\s(?:-p|--prompt)(?:[\s=]|$)/;

/** The CLI in any mode. */
export const COMMAND_LINE = new RegExp(`${NATIVE.source}|${IN_NODE.source}`, 'i');

/** Whether it serves an editor or the SDK, and so any project. */
export function isServing(commandLine: string): boolean {
  return SERVING.test(commandLine);
}

/** Whether it is a person's own CLI, and not a server or an editor that embeds the SDK. */
export function isStandalone(commandLine: string): boolean {
  return COMMAND_LINE.test(commandLine) && !isServing(commandLine);
}

/** Such a process works for as long as it runs. */
export function runsOnePrompt(commandLine: string): boolean {
  return isStandalone(commandLine) && ONE_PROMPT.test(commandLine);
}

/** For a process that is known to use a store: whether it may keep the prompt history in memory. */
export function mayBeInteractive(commandLine: string): boolean {
  return /copilot/i.test(commandLine) && !WITHOUT_TERMINAL.test(commandLine);
}
