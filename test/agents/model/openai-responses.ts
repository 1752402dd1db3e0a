import { randomUUID } from 'node:crypto';
import { signatureOf } from './history-checks';
import { sendEvents, type Wire } from './mock-model';

/** OpenAI's Responses API, which Codex speaks. A tool named `space.tool` is called in that namespace. */
export const openaiResponses: Wire = ({ body }, reply, response) => {
  const { thinking = '' } = reply;
  const id = (thinking ? 'reasoned' : '') + randomUUID().replaceAll('-', '');
  const [events, output]: [object[], object[]] = [[], []];
  const add = (item: { id: string }, empty: object, ...deltas: object[]) => {
    const output_index = output.push(item) - 1;
    events.push(
      { type: 'response.output_item.added', output_index, item: { ...item, ...empty } },
      ...deltas.map((delta) => ({ ...delta, item_id: item.id, output_index })),
      { type: 'response.output_item.done', output_index, item },
    );
  };
  if (thinking) {
    const summary = [{ type: 'summary_text', text: thinking }];
    const item = {
      type: 'reasoning',
      id: `rs_${id}`,
      summary,
      encrypted_content: signatureOf(thinking),
    };
    const part = {
      type: 'response.reasoning_summary_part.added',
      summary_index: 0,
      part: { type: 'summary_text', text: '' },
    };
    add(item, { summary: [] }, part, {
      type: 'response.reasoning_summary_text.delta',
      summary_index: 0,
      delta: thinking,
    });
  }
  if ('tool' in reply) {
    const [name, namespace] = reply.tool.split('.').reverse();
    const call = {
      type: 'function_call',
      id: `fc_${id}`,
      call_id: `call_${id}`,
      status: 'completed',
    };
    const item = { ...call, namespace, name, arguments: JSON.stringify(reply.input) };
    add(
      item,
      { arguments: '' },
      { type: 'response.function_call_arguments.delta', delta: item.arguments },
    );
  } else {
    const content = [{ type: 'output_text', text: reply.text, annotations: [] }];
    const item = {
      type: 'message',
      id: `msg_${id}`,
      role: 'assistant',
      status: 'completed',
      content,
    };
    add(
      item,
      { content: [] },
      { type: 'response.output_text.delta', content_index: 0, delta: reply.text },
    );
  }
  const begun = { id: `resp_${id}`, object: 'response', created_at: 1, model: body.model };
  const usage = { input_tokens: 10, output_tokens: 1, total_tokens: 11 };
  const whole = { ...begun, status: 'completed', output, usage };
  if (!body.stream)
    return void response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify(whole));
  sendEvents(response, [
    { type: 'response.created', response: begun },
    ...events,
    { type: 'response.completed', response: whole },
  ] as { type: string }[]);
};
