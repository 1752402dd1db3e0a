import { z } from 'zod';
import type { Controls } from '../core/controls';
import { RegistryError } from '../core/outcomes';
import type { RegistryApi } from '../core/registry';
import type { Caller } from '../model/agent';
import type { Result } from '../model/result';
import { messageOf } from '../system/errors';
import { oneLine } from '../system/text';
import { withMaskedTitles } from './masking';

/** What the surface that serves a tool call provides. */
export interface ToolContext {
  registry: RegistryApi;
  controls: Controls;
  caller: Caller;
  /** Ask even before one closed session is deleted. */
  confirmDelete?: boolean;
  /** When this server started, if its host may be unable to ask. */
  servingSince?: Date;
  /** Tells the person what the agent has changed. */
  onChanged(result: Result): void;
}

export interface ToolReply {
  /** One sentence. */
  summary: string;
  data?: object;
  /** Stands in for `data` in the text, when that would flood a model's context. */
  abridged?: object;
  isError?: boolean;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  /** For the model. */
  description: string;
  /** For people, in one line. */
  summary: string;
  icon: string;
  input: Input;
  output: z.ZodObject;
  annotations: Record<
    'readOnlyHint' | 'destructiveHint' | 'idempotentHint' | 'openWorldHint',
    boolean
  >;
  run(input: z.output<Input>, context: ToolContext): Promise<ToolReply>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

/** Checks the input, which VS Code does not, and turns every failure into a reply. */
export async function callTool(
  tool: Tool,
  input: unknown,
  context: ToolContext,
): Promise<ToolReply> {
  const parsed = tool.input.safeParse(input ?? {});
  if (!parsed.success) {
    const problems = parsed.error.issues.map(({ path, message }) =>
      [path.join('.'), message].filter(Boolean).join(': '),
    );
    return {
      summary: oneLine(
        `Invalid input for ${tool.name}, so nothing was done: ${problems.join('; ')}.`,
      ),
      isError: true,
    };
  }
  try {
    const reply = await tool.run(parsed.data, context);
    return (await withMaskedTitles(reply)) as ToolReply;
  } catch (error) {
    const code = error instanceof RegistryError ? `${error.code}: ` : '';
    return { summary: oneLine(code + messageOf(error)), isError: true };
  }
}

export function textOf({ summary, data, abridged = data }: ToolReply): string {
  return abridged ? `${summary}\n${JSON.stringify(abridged)}` : summary;
}

export function jsonSchemaOf(schema: z.ZodObject, io: 'input' | 'output'): { type: 'object' } {
  // Without `$schema`, which some models' APIs refuse.
  const keywords = Object.entries(z.toJSONSchema(schema, { io, target: 'draft-7' }));
  return { ...Object.fromEntries(keywords.filter(([name]) => name !== '$schema')), type: 'object' };
}
