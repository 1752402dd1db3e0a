import { anthropic } from './anthropic';
import { faultInChat, faultInMessages, faultInResponses } from './history-checks';
import { openaiChat } from './openai-chat';
import { openaiResponses } from './openai-responses';

/** For the agents that speak several. */
export const APIS = {
  chat: { wire: openaiChat, check: faultInChat },
  messages: { wire: anthropic, check: faultInMessages },
  responses: { wire: openaiResponses, check: faultInResponses },
};

export type Api = keyof typeof APIS;
