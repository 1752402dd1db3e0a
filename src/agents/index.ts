import type { AgentFactory } from '../core/agent';
import { claudeCode } from './claude-code';
import { dsh } from './dsh';
import { vscodeChat } from './vscode-chat';

export const AGENTS: readonly AgentFactory[] = [claudeCode, vscodeChat, dsh];
