import type { AgentFactory } from '../model/agent';
import { claudeCode } from './claude-code';
import { cline } from './cline';
import { codex } from './codex';
import { continueDev } from './continue';
import { copilotCli } from './copilot-cli';
import { dsh } from './dsh';
import { geminiCli } from './gemini-cli';
import { kiloCode } from './kilo-code';
import { llmGateway } from './llm-gateway';
import { lmStudio } from './lmstudio-mcp';
import { opencode } from './opencode';
import { pi } from './pi';
import { qwenCode } from './qwen-code';
import { rooCode } from './roo-code';
import { vscodeChat } from './vscode-chat';

export const AGENTS: readonly AgentFactory[] = [
  claudeCode,
  copilotCli,
  vscodeChat,
  codex,
  geminiCli,
  opencode,
  dsh,
  llmGateway,
  lmStudio,
  pi,
  continueDev,
  cline,
  rooCode,
  kiloCode,
  qwenCode,
];
