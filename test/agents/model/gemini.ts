import { sendEvents, type Wire } from './mock-model';

/** Google's `generateContent`, streamed or whole. */
export const gemini: Wire = ({ url }, reply, response) => {
  const part =
    'tool' in reply
      ? { functionCall: { name: reply.tool, args: reply.input } }
      : { text: reply.text };
  const answer = JSON.stringify({
    candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 1, totalTokenCount: 11 },
  });
  if (url.includes(':streamGenerateContent')) return sendEvents(response, [answer]);
  response.writeHead(200, { 'content-type': 'application/json' }).end(answer);
};
