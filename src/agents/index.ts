import type { AgentFactory } from '../core/agent';
import { claudeCode } from './claude-code';

export const AGENTS: readonly AgentFactory[] = [claudeCode];
