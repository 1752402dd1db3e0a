import { PassThrough } from 'node:stream';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { ElicitRequestSchema, type ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import { serveMcp } from '../../src/mcp/server';
import { CLI, type TestHome } from './home';

export const ACCEPT: ElicitResult = { action: 'accept', content: { confirm: true } };

interface McpClientOptions {
  /** Without it, the client offers no elicitation. */
  onForm?: () => ElicitResult | Promise<ElicitResult>;
  command?: string[];
  variables?: Record<string, string>;
  /** Serves in this process, with a shorter wait for the person. */
  patienceMs?: number;
  /** What it says that it is. */
  poseAs?: { name: string; version?: string };
  cwd?: string;
}

/** The SDK's client, talking to the built server over stdio. */
export async function mcpClient(
  home: TestHome,
  {
    onForm,
    command = [process.execPath, CLI, 'mcp'],
    variables,
    patienceMs,
    poseAs,
    cwd,
  }: McpClientOptions = {},
) {
  const client = new Client(
    { name: 'test-client', version: '1', ...poseAs },
    { capabilities: onForm ? { elicitation: { form: {} } } : {} },
  );
  const forms: { message: string; requestedSchema?: unknown }[] = [];
  if (onForm)
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => (forms.push(params), onForm()));
  if (patienceMs === undefined) {
    await client.connect(
      new StdioClientTransport({
        command: command[0],
        args: command.slice(1),
        cwd,
        env: { ...home.variables, ...variables },
      }),
    );
  } else {
    const [up, down] = [new PassThrough(), new PassThrough()];
    void serveMcp({ registry: home.registry(), env: home.env, patienceMs }, up, down);
    await client.connect(new StdioServerTransport(down, up));
  }
  home.onDispose(() => client.close());
  // From here on the client checks every result against its tool's output schema.
  const { tools } = await client.listTools();
  const call = async (
    name: string,
    input: object = {},
    options = {},
    _meta?: Record<string, unknown>,
  ) => {
    const { content, structuredContent, isError } = await client.callTool(
      { name, arguments: { ...input }, _meta },
      undefined,
      options,
    );
    return {
      ...JSON.parse(JSON.stringify(structuredContent ?? {})),
      isError,
      structured: JSON.stringify(structuredContent ?? {}),
      text: (content as { text: string }[])[0].text,
    };
  };
  return { client, tools, forms, call };
}
