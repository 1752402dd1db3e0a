import type { AgentFactory } from '../core/agent';
import { claudeCode } from './claude-code';
import { copilotCli } from './copilot-cli';
import { dsh } from './dsh';
import { opencode } from './opencode';
import { vscodeChat } from './vscode-chat';

export const AGENTS: readonly AgentFactory[] = [claudeCode, copilotCli, vscodeChat, opencode, dsh];
