import { randomUUID } from 'node:crypto';
import { sendEvents, type Wire } from './mock-model';

export const anthropic: Wire = ({ body }, reply, response) => {
  const id = randomUUID().replaceAll('-', '');
  const [block, delta, stop] =
    'tool' in reply
      ? [
          { type: 'tool_use', id: `toolu_${id}`, name: reply.tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) },
          'tool_use',
        ]
      : [{ type: 'text', text: '' }, { type: 'text_delta', text: reply.text }, 'end_turn'];
  const usage = { input_tokens: 10, output_tokens: 1 };
  sendEvents(response, [
    {
      type: 'message_start',
      message: {
        id: `msg_${id}`,
        type: 'message',
        role: 'assistant',
        model: body.model,
        content: [],
        usage,
      },
    },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: stop }, usage },
    { type: 'message_stop' },
  ]);
};
