import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { instructionsOf, SLASH_COMMANDS } from '../tools/slash-commands';
import { habitsOf } from './clients';

const SESSION_ARGUMENT = {
  name: 'session',
  description: 'Its id, or words from its title.',
  required: false,
};
/** For a client that gives each argument one word. Others would ask the person for every one. */
const FURTHER_WORDS = Array.from({ length: 39 }, (_, index) => ({
  name: `w${index + 2}`,
  required: false,
}));

export function servePrompts(server: Server): void {
  server.setRequestHandler(ListPromptsRequestSchema, () => {
    const words = [SESSION_ARGUMENT, ...(habitsOf(server).splitsArguments ? FURTHER_WORDS : [])];
    return {
      prompts: SLASH_COMMANDS.map(({ name, description, takesSession }) => ({
        name,
        description,
        arguments: takesSession ? words : [],
      })),
    };
  });

  server.setRequestHandler(GetPromptRequestSchema, ({ params }) => {
    const command = SLASH_COMMANDS.find(({ name }) => name === params.name);
    if (!command) throw new McpError(ErrorCode.InvalidParams, `There is no prompt ${params.name}.`);
    const words = [SESSION_ARGUMENT, ...FURTHER_WORDS].map(({ name }) => params.arguments?.[name]);
    const cut = words.at(-1) ? ' … (this may be cut short: go by all that they typed)' : '';
    const typed = words.filter(Boolean).join(' ') + cut;
    const text = instructionsOf(command, command.takesSession ? typed : undefined);
    return {
      description: command.description,
      messages: [{ role: 'user', content: { type: 'text', text } }],
    };
  });
}
