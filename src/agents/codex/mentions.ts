import { readChunks } from '../../system/lines';
import { UUID } from './places';

const ANY_ID = new RegExp(UUID, 'g');
const ID_LENGTH = 36;

export function idsIn(text: string): string[] {
  return text.match(ANY_ID) ?? [];
}

/** Which of the ids a file holds, in one pass however many they are. */
export async function idsInFile(file: string, wanted: ReadonlySet<string>): Promise<Set<string>> {
  const found = new Set<string>();
  let carried = '';
  for await (const chunk of readChunks(file)) {
    const text = carried + chunk.toString('latin1');
    for (const id of idsIn(text)) if (wanted.has(id)) found.add(id);
    carried = text.slice(-ID_LENGTH);
  }
  return found;
}
