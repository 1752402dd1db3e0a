import type { Redaction } from '../../model/agent';
import { textAt } from '../../system/json';
import { dropping, REASONING_REMOVED } from '../kit/signed-blocks';

export const redaction: Redaction = {
  // The item goes whole, since its encrypted form holds what its summary says.
  unseal({ type, encrypted_content: sealed }) {
    if (type !== 'reasoning' || !sealed) return [];
    const content = [{ type: 'output_text', text: REASONING_REMOVED }];
    return [{ replacement: { type: 'message', role: 'assistant', content } }];
  },

  // OpenAI knows by its id which reasoning a call or a reply came with, and refuses it without that.
  release(record) {
    if (record.type !== 'response_item') return [];
    const [type = '', role] = [
      textAt(record, 'payload', 'type'),
      textAt(record, 'payload', 'role'),
    ];
    if (type === 'reasoning' || role === 'user') return 'end';
    const isTied = role === 'assistant' || type.endsWith('_call');
    return isTied ? dropping(record.payload, ['id'], ['payload']) : [];
  },
};
