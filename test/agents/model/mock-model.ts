import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { TestHome } from '../../support/home';

/** `thinking` comes first, signed. */
export type Reply = ({ text: string } | { tool: string; input: object }) & { thinking?: string };

/** A function decides from the request's body, which has the results so far. */
type Step = Reply | 'hang' | ((request: string) => Reply);

/** Writes a reply in one vendor's format. */
export type Wire = (
  request: { url: string; body: Record<string, unknown> },
  reply: Reply,
  response: http.ServerResponse,
) => void;

/** The only thing that the agent tests mock: a model on loopback that follows scripts. */
export class MockModel {
  /** The bodies of the requests that offered tools, which are the ones with the conversation. */
  readonly requests: string[] = [];
  /** If set, it refuses a request in which this finds a fault, as the real API does. */
  check?: (body: unknown) => string | undefined;
  readonly refusals: string[] = [];
  url = '';
  private readonly scripts = new Map<string, Step[]>();

  static async start(home: TestHome, wire: Wire) {
    const model = new MockModel();
    const server = http.createServer(async (request, response) => {
      const raw = await text(request).catch(() => '');
      if (request.method !== 'POST' || !raw.startsWith('{'))
        return void response.writeHead(404).end();
      const body = JSON.parse(raw);
      const message = model.check?.(body);
      if (message) {
        model.refusals.push(message);
        const error = JSON.stringify({ error: { type: 'invalid_request_error', message } });
        return void response.writeHead(400, { 'content-type': 'application/json' }).end(error);
      }
      const reply = body.tools?.length ? model.next(raw) : { text: '{"title":"Mock title"}' };
      if (reply !== 'hang') wire({ url: request.url ?? '', body }, reply, response);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    home.onDispose(() => server.close().closeAllConnections());
    model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return model;
  }

  /** Returns the word that, in a prompt, makes the model give these replies and then finish. */
  script(...replies: Step[]) {
    const cue = `RUN-${this.scripts.size + 1}`;
    this.scripts.set(cue, replies);
    return cue;
  }

  get lastRequest() {
    return this.requests.at(-1) ?? '';
  }

  /** The last request that `work` caused, or `undefined` if it caused none. */
  async sentBy(work: () => Promise<unknown>) {
    const before = this.requests.length;
    await work();
    return this.requests.length > before ? this.lastRequest : undefined;
  }

  private next(raw: string) {
    this.requests.push(raw);
    const step = this.scripts.get(raw.match(/RUN-\d+/g)?.at(-1) ?? '')?.shift();
    return typeof step === 'function' ? step(raw) : (step ?? { text: 'Done.' });
  }
}

export function sendEvents(response: http.ServerResponse, events: ({ type?: string } | string)[]) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    if (typeof event !== 'string' && event.type) response.write(`event: ${event.type}\n`);
    response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}
