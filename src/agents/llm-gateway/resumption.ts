import type { Resumption } from '../../model/message';
import { AGENT_NAME } from './places';
import { MINTED_PREFIX, type GatewaySession } from './session';

/** The gateway is an MCP server, so only one of its clients can continue a session. */
export function resume({ sessionId, cli = 'its program' }: GatewaySession): Resumption {
  const advice = sessionId.startsWith(MINTED_PREFIX)
    ? `The gateway does not resume an id that it made up. Continue the conversation in ${cli} itself.`
    : `Ask an agent that has ${AGENT_NAME} to send a request to ${cli} with the sessionId ${sessionId}.`;
  return { advice };
}
