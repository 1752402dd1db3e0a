import { z } from 'zod';
import type { Controls } from '../core/controls';
import { RegistryError } from '../core/outcomes';
import type { RegistryApi } from '../core/api';
import type { Caller } from '../model/agent';
import type { Result } from '../model/result';
import { messageOf } from '../system/errors';
import { withMaskedTitles } from '../system/masking';
import { oneLine, shorten } from '../system/text';

const LONGEST_ERROR = 4000;

/** What the surface that serves a tool call provides. */
export interface ToolContext {
  registry: RegistryApi;
  controls: Controls;
  caller: Caller;
  /** Turns `.` and `~/…` into a project's path. */
  resolveProject(given: string): string;
  /** How many characters a reply's text may have. */
  room: number;
  /** Ask even before one closed session is deleted. */
  confirmDelete?: boolean;
  /** When this server started, if its host may be unable to ask. */
  servingSince?: Date;
  /** Replies also have the fields that prompts written for other servers expect. */
  aliases?: boolean;
  /** After a no that may not have been the person's: what may have happened, and how to proceed. */
  doubtAboutAnswer?: () => string | undefined;
  /** Tells the person what the agent has changed. */
  onChanged(result: Result): void;
}

export interface ToolReply {
  /** One sentence. */
  summary: string;
  data?: object;
  /** Stands in for `data` before a model, when that would flood its context. */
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

export const READS = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};
export const KEEPS = { ...READS, readOnlyHint: false };
export const REMOVES = { ...KEEPS, destructiveHint: true };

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
    return errorReply(
      `Invalid input for ${tool.name}, so nothing was done: ${problems.join('; ')}.`,
    );
  }
  try {
    const { data } = parsed;
    if (typeof data.project_name === 'string')
      data.project_name = context.resolveProject(data.project_name);
    return await withMaskedTitles(await tool.run(data, context));
  } catch (error) {
    return errorReply((error instanceof RegistryError ? `${error.code}: ` : '') + messageOf(error));
  }
}

function errorReply(message: string): ToolReply {
  return { summary: shorten(oneLine(message), LONGEST_ERROR), isError: true };
}

export function textOf({ summary, data, abridged = data }: ToolReply): string {
  return abridged ? `${summary}\n${JSON.stringify(abridged)}` : summary;
}

/** Without `$schema` and `const`, which some models' APIs refuse. The input is checked all the same. */
export function jsonSchemaOf(schema: z.ZodObject, io: 'input' | 'output'): { type: 'object' } {
  const text = JSON.stringify(z.toJSONSchema(schema, { io, target: 'draft-7' }), (name, value) =>
    name === '$schema' || name === 'const' || value === Number.MAX_SAFE_INTEGER
      ? undefined
      : (value as unknown),
  );
  return JSON.parse(text) as { type: 'object' };
}
