import type { Caller } from '../../model/agent';
import { parseJson, textAt, valueAt } from '../../system/json';

const PREFIX = 'vscode-chat-session://local/';

/** The URI by which VS Code's commands and caches know a chat. */
export function resourceOf(sessionId: string): string {
  return PREFIX + Buffer.from(sessionId).toString('base64url');
}

/** From a URI as text or as an object. Other providers' sessions have no id here. */
function idOf(uri: unknown): string | undefined {
  const text =
    typeof uri === 'string'
      ? uri
      : `${textAt(uri, 'scheme')}://${textAt(uri, 'authority')}${textAt(uri, 'path')}`;
  if (!text.startsWith(PREFIX)) return undefined;
  return Buffer.from(text.slice(PREFIX.length), 'base64url').toString() || undefined;
}

export function callingChat({ meta }: Caller): string | undefined {
  const token = parseJson(textAt(meta, 'toolInvocationToken') ?? '');
  const conversation = textAt(meta, 'vscode.conversationId');
  return (
    idOf(valueAt(token, 'sessionResource')) ??
    textAt(token, 'sessionId') ??
    idOf(conversation) ??
    conversation
  );
}
