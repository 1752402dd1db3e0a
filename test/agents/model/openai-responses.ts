import { randomUUID } from 'node:crypto';
import { signatureOf } from './history-checks';
import { sendEvents, type Wire } from './mock-model';

/** OpenAI's Responses API, which Codex speaks. A tool named `space.tool` is called in that namespace. */
export const openaiResponses: Wire = (_request, reply, response) => {
  const id = (reply.thinking ? 'reasoned' : '') + randomUUID().replaceAll('-', '');
  const message = { type: 'message', id: `msg_${id}`, role: 'assistant' };
  const output =
    'tool' in reply
      ? [
          {
            type: 'response.output_item.done',
            item: {
              type: 'function_call',
              id: `fc_${id}`,
              call_id: `call_${id}`,
              namespace: reply.tool.split('.').at(-2),
              name: reply.tool.split('.').at(-1),
              arguments: JSON.stringify(reply.input),
            },
          },
        ]
      : [
          { type: 'response.output_item.added', item: { ...message, content: [] } },
          { type: 'response.output_text.delta', item_id: message.id, delta: reply.text },
          {
            type: 'response.output_item.done',
            item: { ...message, content: [{ type: 'output_text', text: reply.text }] },
          },
        ];
  const { thinking = '' } = reply;
  const reasoning = {
    type: 'reasoning',
    id: `rs_${id}`,
    summary: [{ type: 'summary_text', text: thinking }],
    encrypted_content: signatureOf(thinking),
  };
  const usage = { input_tokens: 10, output_tokens: 1, total_tokens: 11 };
  const events = [
    { type: 'response.created', response: { id: `resp_${id}` } },
    ...(thinking ? [{ type: 'response.output_item.done', item: reasoning }] : []),
    ...output,
    { type: 'response.completed', response: { id: `resp_${id}`, usage } },
  ];
  sendEvents(response, events);
};
