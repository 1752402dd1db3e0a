import { signatureOf } from './history-checks';
import { sendEvents, type Wire } from './mock-model';

/** Google's `generateContent`, streamed or whole. */
export const gemini: Wire = ({ url }, reply, response) => {
  const part =
    'tool' in reply
      ? { functionCall: { name: reply.tool, args: reply.input } }
      : { text: reply.text };
  const signature = signatureOf(JSON.stringify('tool' in reply ? reply.input : ''));
  const parts = reply.thinking
    ? [
        { text: reply.thinking, thought: true },
        { ...part, thoughtSignature: signature },
      ]
    : [part];
  const answer = JSON.stringify({
    candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 1, totalTokenCount: 11 },
  });
  if (url.includes(':streamGenerateContent')) return sendEvents(response, [answer]);
  response.writeHead(200, { 'content-type': 'application/json' }).end(answer);
};
