import type { Socket } from 'node:net';
import * as z from 'zod/mini';
import { parseJson } from '../../system/json';

// A window's socket carries questions, answers and notices, never commands.

const LONGEST_MESSAGE = 64 * 1024 * 1024;

const sender = {
  /** From the window's announcement, which only the user can read. A named pipe has no file mode. */
  token: z.string(),
  client: z.string(),
};

export const requestSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('question'),
    ...sender,
    question: z.object({
      kind: z.string(),
      message: z.string(),
      consequence: z.string(),
      lines: z.array(z.string()),
      leftOut: z.optional(z.array(z.string())),
      action: z.string(),
      irreversible: z.boolean(),
    }),
  }),
  z.object({
    type: z.literal('deleted'),
    ...sender,
    sessions: z.array(
      z.object({
        sessionId: z.string(),
        deletionId: z.optional(z.string()),
        title: z.optional(z.string()),
      }),
    ),
  }),
]);

export const replySchema = z.object({
  answer: z.enum(['accepted', 'declined', 'cancelled', 'unavailable']),
});

export type WindowRequest = z.infer<typeof requestSchema>;
export type DeletedNotice = Extract<WindowRequest, { type: 'deleted' }>;

/** The first line that a socket delivers, if it fits the schema; `undefined` if it closes first. */
export function readMessage<T>(socket: Socket, schema: z.ZodMiniType<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    let text = '';
    socket.setEncoding('utf8');
    socket.on('data', (chunk: string) => {
      text += chunk;
      if (chunk.includes('\n')) resolve(z.safeParse(schema, parseJson(text)).data);
      if (text.length > LONGEST_MESSAGE) socket.destroy();
    });
    socket.on('error', () => resolve(undefined)).on('close', () => resolve(undefined));
  });
}

export function encodeMessage(message: object): string {
  return `${JSON.stringify(message)}\n`;
}
