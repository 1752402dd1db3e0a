import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { oneLine, shorten } from '../system/text';

/** What a client is known to do. Of any other, nothing is assumed. */
export interface Habits {
  /** It gives the model `structuredContent`, in place of a result's text or besides it. */
  passesStructured?: 'instead' | 'besides';
  /** Its form shows four lines of a message, and cuts each at the terminal's edge. */
  cutsForms?: boolean;
  /** It hands each word typed after a prompt's name to another argument, and drops those left over. */
  splitsArguments?: boolean;
  /** The answer that it gives by itself, and when. */
  answersUnasked?: { action: 'decline' | 'cancel'; when: string };
  /** It gives a call up after this long, without telling us. Its own form stops that clock. */
  givesUpSilentlyMs?: number;
}

/** The first version seen to send a cancellation on a time-out and on an interruption. */
const CODEX_THAT_CANCELS = '0.177';

export function habitsOf(server: Server): Habits {
  const { name = '', version = '' } = server.getClientVersion() ?? {};
  switch (name) {
    case 'claude-code':
      return {
        passesStructured: 'instead',
        cutsForms: true,
        splitsArguments: true,
        answersUnasked: { action: 'cancel', when: 'when it is run with -p' },
      };
    case 'codex-mcp-client':
      return {
        passesStructured: 'instead',
        answersUnasked: {
          action: 'decline',
          when: 'when its approvals are off, as in `codex exec` (/permissions turns them on)',
        },
        ...(version.localeCompare(CODEX_THAT_CANCELS, 'en', { numeric: true }) < 0 && {
          givesUpSilentlyMs: 60_000,
        }),
      };
    case 'copilot-cli':
      return {
        passesStructured: 'besides',
        answersUnasked: { action: 'decline', when: 'when it is run with -p' },
      };
  }
  return /^(?:Visual Studio Code|code-server|VSCodium)/.test(name)
    ? { passesStructured: 'instead' }
    : {};
}

export function clientName(server: Server): string {
  const client = server.getClientVersion();
  return shorten(oneLine(client?.title ?? client?.name ?? ''), 40) || 'An MCP client';
}
