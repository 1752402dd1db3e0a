import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { instructionsOf, SLASH_COMMANDS } from '../tools/slash-commands';

const SESSION_ARGUMENT = {
  name: 'session',
  description: 'Its id, or words from its title.',
  required: false,
};

export function servePrompts(server: Server): void {
  server.setRequestHandler(ListPromptsRequestSchema, () => ({
    prompts: SLASH_COMMANDS.map(({ name, description, takesSession }) => ({
      name,
      description,
      arguments: takesSession ? [SESSION_ARGUMENT] : [],
    })),
  }));

  server.setRequestHandler(GetPromptRequestSchema, ({ params }) => {
    const command = SLASH_COMMANDS.find(({ name }) => name === params.name);
    if (!command) throw new McpError(ErrorCode.InvalidParams, `There is no prompt ${params.name}.`);
    const text = instructionsOf(
      command,
      command.takesSession ? params.arguments?.session : undefined,
    );
    return {
      description: command.description,
      messages: [{ role: 'user', content: { type: 'text', text } }],
    };
  });
}
