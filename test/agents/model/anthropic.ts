import { randomUUID } from 'node:crypto';
import { signatureOf } from './history-checks';
import { sendEvents, type Wire } from './mock-model';

const eventsOf = (index: number, block: unknown, ...deltas: unknown[]) => [
  { type: 'content_block_start', index, content_block: block },
  ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
  { type: 'content_block_stop', index },
];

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
  const { thinking = '' } = reply;
  const thought = [
    { type: 'thinking_delta', thinking },
    { type: 'signature_delta', signature: signatureOf(thinking) },
  ];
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
    ...(thinking ? eventsOf(0, { type: 'thinking', thinking: '' }, ...thought) : []),
    ...eventsOf(thinking ? 1 : 0, block, delta),
    { type: 'message_delta', delta: { stop_reason: stop }, usage },
    { type: 'message_stop' },
  ]);
};
