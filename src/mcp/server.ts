import type { Readable, Writable } from 'node:stream';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../package.json';
import { BY_SCHEDULE, followSchedule } from '../core/delete/follow-schedule';
import { PROTECTING_PACE } from '../core/protect/pace';
import type { RegistryApi } from '../core/api';
import type { Result } from '../model/result';
import { resolveProject, type Environment } from '../system/environment';
import { repeat } from '../system/repeat';
import { ALIASES, TOOLS } from '../tools';
import { callTool, jsonSchemaOf, textOf, type ToolContext } from '../tools/definition';
import { SERVER_NAME } from '../tools/names';
import { ROOM } from '../tools/room';
import { Asker } from './asking';
import { clientName, habitsOf } from './clients';
import { startLingering, tellOfDeletes } from './linger';
import { servePrompts } from './prompts';

const PATIENCE_MS = 10 * 60_000;
const KEEP_ALIVE_MS = 10_000;
const INSTRUCTIONS =
  "A trash can for coding agents' sessions. Delete moves a session to the trash, restore undoes that, and " +
  'purge erases for good. The tools ask the person themselves when a yes is needed, so do not ask first.';

export interface McpOptions {
  registry: RegistryApi;
  env: Environment;
  aliases?: boolean;
  patienceMs?: number;
  /** The bundled command line, for a process that outlives the server. */
  script?: string;
}

/** Serves until the client closes its end. */
export async function serveMcp(
  options: McpOptions,
  input: Readable,
  output: Writable,
): Promise<void> {
  const info = { name: SERVER_NAME, title: 'Session Registry', version };
  const server = new Server(info, {
    capabilities: { tools: {}, prompts: {} },
    instructions: INSTRUCTIONS,
  });
  const hungUp = new AbortController();
  serveTools(server, options, hungUp.signal);
  servePrompts(server);
  void followSchedule(
    () => options.registry.deleteScheduled(),
    (result) => void tellOfDeletes(options.env, BY_SCHEDULE, result),
    hungUp.signal,
  );
  const { signal } = hungUp;
  void repeat(() => options.registry.protect({}, { signal }), PROTECTING_PACE, signal);
  const ended = new Promise((resolve) => input.once('end', resolve).once('close', resolve));
  await server.connect(new StdioServerTransport(input, output));
  await ended;
  // Questions end; a change under way finishes, and the process exits after it.
  hungUp.abort();
}

function serveTools(
  server: Server,
  { registry, env, aliases, script, patienceMs = PATIENCE_MS }: McpOptions,
  hungUp: AbortSignal,
): void {
  const tools = aliases ? [...TOOLS, ...ALIASES] : TOOLS;
  const servingSince = env.now();
  const onChanged = (result: Result): void => {
    if (script && result.outcomes.some(({ outcome }) => outcome === 'scheduled'))
      startLingering(env, script);
    void tellOfDeletes(env, clientName(server), result);
  };

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, title, description, input, output, annotations }) => ({
      name,
      title,
      description,
      inputSchema: jsonSchemaOf(input, 'input'),
      outputSchema: jsonSchemaOf(output, 'output'),
      annotations: { title, ...annotations },
    })),
  }));

  server.setRequestHandler(
    CallToolRequestSchema,
    async ({ params }, { signal, requestId, sendNotification }) => {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
      // Some clients restart their own time-out on progress, which leaves the person time to read.
      const progressToken = params._meta?.progressToken;
      let progress = 0;
      const keepAlive = setInterval(() => {
        if (progressToken === undefined) return;
        const notice = {
          method: 'notifications/progress',
          params: { progressToken, progress: ++progress },
        } as const;
        sendNotification(notice).catch(() => undefined);
      }, KEEP_ALIVE_MS);
      const asker = new Asker({ server, machine: env, requestId, patienceMs, hungUp });
      const { passesStructured } = habitsOf(server);
      const context: ToolContext = {
        registry,
        controls: { signal, confirm: asker.confirm },
        caller: { meta: params._meta },
        // Agents start their servers in the project.
        resolveProject: (given) => resolveProject(env, given, () => process.cwd()),
        room: passesStructured === 'besides' ? ROOM / 2 : ROOM,
        servingSince,
        aliases,
        doubtAboutAnswer: () => asker.doubt,
        onChanged,
      };
      const reply = await callTool(tool, params.arguments, context).finally(() =>
        clearInterval(keepAlive),
      );
      return {
        content: [{ type: 'text', text: textOf(reply) }],
        structuredContent: (passesStructured && reply.abridged) || reply.data,
        isError: reply.isError === true,
      };
    },
  );
}
