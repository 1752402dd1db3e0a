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
import type { Announcement } from '../system/editor-windows';
import type { Environment } from '../system/environment';
import { clientName, habitsOf } from './clients';
import { formMessage } from './form-message';

/** Nobody reads a question and answers it sooner. */
const TOO_SOON_MS = 500;
/** The change itself has to begin before the client gives up. */
const MARGIN_MS = 5000;
const HOW_TO_PROCEED =
  'Ask the person whether they saw the question. If not, they can run the client so that it asks, or ' +
  "from a VS Code window's terminal, or use the Session Registry sidebar, or run `session-registry` " +
  'themselves in a terminal.';

export interface Asking {
  server: Server;
  machine: Environment;
  requestId: RequestId;
  /** How long a person has to answer. */
  patienceMs: number;
  hungUp: AbortSignal;
}

/** Puts one call's questions to the person. */
export class Asker {
  /** Set after a no that may have been the client's own. */
  doubt?: string;
  private readonly calledAt = Date.now();

  constructor(private readonly asking: Asking) {}

  /** The window that the agent runs in; else the client's own form; else the window last used. */
  readonly confirm: Confirm = async (question, callSignal) => {
    const { patienceMs, hungUp, machine } = this.asking;
    const timeUp = AbortSignal.timeout(patienceMs);
    const signal = AbortSignal.any([timeUp, hungUp, callSignal ?? timeUp]);
    const { own, others } = await findWindows(machine);
    const ways = [
      async (): Promise<Answer> => (own ? this.inWindow(own, question, signal) : 'unavailable'),
      () => this.inForm(question, signal),
      ...others.map((window) => () => this.inWindow(window, question, signal)),
    ];
    for (const way of ways) {
      const answer = await way();
      if (timeUp.aborted || signal.aborted) return 'cancelled';
      if (answer !== 'unavailable') return answer;
    }
    return 'unavailable';
  };

  private async inWindow(
    window: Announcement,
    question: Question,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { server } = this.asking;
    const { givesUpSilentlyMs } = habitsOf(server);
    if (givesUpSilentlyMs === undefined)
      return askWindow(window, question, clientName(server), signal);
    const leftMs = this.calledAt + givesUpSilentlyMs - MARGIN_MS - Date.now();
    if (leftMs <= 0) return 'cancelled';
    const givenUp = new AbortController();
    const timer = setTimeout(() => givenUp.abort(), leftMs);
    const either = AbortSignal.any([signal, givenUp.signal]);
    return askWindow(window, question, clientName(server), either).finally(() =>
      clearTimeout(timer),
    );
  }

  private async inForm(question: Question, signal: AbortSignal): Promise<Answer> {
    const { server, machine, requestId, patienceMs } = this.asking;
    if (!server.getClientCapabilities()?.elicitation?.form) return 'unavailable';
    using message = await formMessage(machine, question, habitsOf(server));
    const confirm = {
      type: 'boolean',
      title: question.action,
      description: question.consequence,
      default: false,
    } as const;
    const params = {
      mode: 'form',
      message: message.text,
      requestedSchema: {
        type: 'object',
        properties: { confirm },
        required: ['confirm'] as string[],
      },
    } as const;
    const askedAt = performance.now();
    try {
      // Not `elicitInput`, which throws on an ill-formed acceptance. That must count as a no.
      const { action, content } = await server.request(
        { method: 'elicitation/create', params },
        ElicitResultSchema,
        { signal, timeout: patienceMs, relatedRequestId: requestId },
      );
      if (action === 'accept') return content?.confirm === true ? 'accepted' : 'declined';
      this.doubt = doubtAbout(server, action, performance.now() - askedAt);
      return action === 'cancel' ? 'cancelled' : 'declined';
    } catch (error) {
      const endings: number[] = [ErrorCode.RequestTimeout, ErrorCode.ConnectionClosed];
      const hasEnded = error instanceof McpError && endings.includes(error.code);
      return hasEnded ? 'cancelled' : 'unavailable';
    }
  }
}

function doubtAbout(
  server: Server,
  action: 'decline' | 'cancel',
  tookMs: number,
): string | undefined {
  const { answersUnasked } = habitsOf(server);
  const did = action === 'cancel' ? 'cancelled' : 'declined';
  if (answersUnasked?.action === action)
    return `The question was ${did}, perhaps by ${clientName(server)} itself, which does so without asking ${answersUnasked.when}. ${HOW_TO_PROCEED}`;
  if (tookMs >= TOO_SOON_MS) return undefined;
  return `The question was ${did} at once, so the client may have done that without asking, as some do when approvals are off. ${HOW_TO_PROCEED}`;
}
