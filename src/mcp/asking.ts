import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ElicitResultSchema,
  ErrorCode,
  McpError,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import type { Confirm, Question } from '../core/controls';
import { askWindow, findWindows } from '../ipc/socket/caller';
import type { Answer } from '../model/result';
import type { Environment } from '../system/environment';
import { oneLine, shorten } from '../system/text';

export interface Asking {
  server: Server;
  machine: Environment;
  requestId: RequestId;
  /** How long a person has to answer. */
  patienceMs: number;
  hungUp: AbortSignal;
}

export function clientName(server: Server): string {
  const client = server.getClientVersion();
  return shorten(oneLine(client?.title ?? client?.name ?? ''), 40) || 'An MCP client';
}

/** The window that the agent runs in; else the client's own form; else the window last used. */
export function confirmOverMcp(asking: Asking): Confirm {
  return async (question, callSignal) => {
    const timeUp = AbortSignal.timeout(asking.patienceMs);
    const signal = AbortSignal.any([timeUp, asking.hungUp, callSignal ?? timeUp]);
    const client = clientName(asking.server);
    const { own, others } = await findWindows(asking.machine);
    const ways = [
      async (): Promise<Answer> => (own ? askWindow(own, question, client, signal) : 'unavailable'),
      () => elicit(asking, question, signal),
      ...others.map((window) => () => askWindow(window, question, client, signal)),
    ];
    for (const way of ways) {
      const answer = await way();
      if (timeUp.aborted || signal.aborted) return 'cancelled';
      if (answer !== 'unavailable') return answer;
    }
    return 'unavailable';
  };
}

async function elicit(
  { server, requestId, patienceMs }: Asking,
  question: Question,
  signal: AbortSignal,
): Promise<Answer> {
  if (!server.getClientCapabilities()?.elicitation?.form) return 'unavailable';
  const { message, lines, consequence, action } = question;
  const confirm = {
    type: 'boolean',
    title: action,
    description: consequence,
    default: false,
  } as const;
  const params = {
    mode: 'form',
    message: [message, '', ...lines.map((line) => `- ${line}`), '', consequence].join('\n'),
    requestedSchema: { type: 'object', properties: { confirm }, required: ['confirm'] as string[] },
  } as const;
  try {
    // Not `elicitInput`, which throws on an ill-formed acceptance. That must count as a no.
    const reply = await server.request(
      { method: 'elicitation/create', params },
      ElicitResultSchema,
      {
        signal,
        timeout: patienceMs,
        relatedRequestId: requestId,
      },
    );
    if (reply.action === 'cancel') return 'cancelled';
    return reply.action === 'accept' && reply.content?.confirm === true ? 'accepted' : 'declined';
  } catch (error) {
    const endings: number[] = [ErrorCode.RequestTimeout, ErrorCode.ConnectionClosed];
    return error instanceof McpError && endings.includes(error.code) ? 'cancelled' : 'unavailable';
  }
}
