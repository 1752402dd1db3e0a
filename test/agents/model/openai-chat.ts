import { randomUUID } from 'node:crypto';
import { signatureOf } from './history-checks';
import { sendEvents, type Wire } from './mock-model';

/** OpenAI's chat completions, which most agents can speak. */
export const openaiChat: Wire = ({ body }, reply, response) => {
  const message =
    'tool' in reply
      ? {
          role: 'assistant',
          tool_calls: [
            {
              index: 0,
              id: `call_${randomUUID()}`,
              type: 'function',
              function: { name: reply.tool, arguments: JSON.stringify(reply.input) },
            },
          ],
        }
      : { role: 'assistant', content: reply.text };
  if (reply.thinking)
    Object.assign(message, {
      reasoning_text: reply.thinking,
      reasoning_opaque: signatureOf(reply.thinking),
    });
  const finish_reason = 'tool' in reply ? 'tool_calls' : 'stop';
  const common = { id: `chatcmpl-${randomUUID()}`, created: 1, model: body.model };
  const usage = { prompt_tokens: 10, completion_tokens: 1, total_tokens: 11 };
  if (!body.stream) {
    const whole = {
      ...common,
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason }],
      usage,
    };
    return void response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify(whole));
  }
  const chunk = (choice: object) => ({
    ...common,
    object: 'chat.completion.chunk',
    choices: [{ index: 0, ...choice }],
  });
  sendEvents(
    response,
    [chunk({ delta: message }), { ...chunk({ delta: {}, finish_reason }), usage }, '[DONE]'].map(
      (event) => (typeof event === 'string' ? event : JSON.stringify(event)),
    ),
  );
};
