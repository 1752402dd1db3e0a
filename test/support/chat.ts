import fs from 'node:fs';
import path from 'node:path';
import { PROJECT } from '../../scripts/tools/shell';
import { EDITOR_FOLDER } from './editor';
import { readJson, write } from './files';
import type { TestHome } from './home';
import { eventually } from './wait';
import type { Workbench } from './workbench';

export const WITH_SCRIPTED_CHAT = {
  companion: path.join(PROJECT, 'test', 'ui', 'scripted-chat'),
};

/** Waits for it, since a prompt that is sent meanwhile may go to the chat that is being dropped. */
export async function openBlankChat({ home, ui }: { home: TestHome; ui: Workbench }) {
  const report = home.path(EDITOR_FOLDER, 'chat-opened');
  fs.rmSync(report, { force: true });
  await ui.runCommand('Scripted Chat: New');
  await eventually(() => fs.accessSync(report));
}

/** Sends a prompt in the real chat. Call what it returns to wait for the turn's end. */
export async function say({ home, ui }: { home: TestHome; ui: Workbench }, prompt: string) {
  const report = home.path(EDITOR_FOLDER, 'chat-turn.json');
  fs.rmSync(report, { force: true });
  write(home.path(EDITOR_FOLDER, 'chat-prompt.txt'), prompt);
  await ui.runCommand('Scripted Chat: Send');
  return () =>
    eventually((): { earlier: string[]; tools: string[]; result?: string } => readJson(report));
}

export const callOf = (tool: string, input: object = {}) => `CALL ${tool} ${JSON.stringify(input)}`;
