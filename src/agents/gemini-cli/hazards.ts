import path from 'node:path';
import type { Hazard } from '../../core/agent';
import { groupBy } from '../../system/collections';
import type { Environment } from '../../system/environment';
import { filesIn } from '../../system/files';
import { textAt } from '../../system/json';
import { isConversation, messagesIn, recordsOf } from './messages';
import { isScanned, shortIdOf } from './places';
import { runsIn } from './usage';

type Health = 'sound' | 'empty' | 'broken';

/**
 * At each start Gemini deletes any transcript that it cannot resume, and with it every file whose name
 * ends in the same eight characters. It overlooks the name that it gives an unreadable file itself.
 */
export async function hazardsOf(env: Environment, restored: readonly string[]): Promise<Hazard[]> {
  const suffix = `.unreadable-${env.now().getTime()}`;
  const hazards: Hazard[] = [];
  for (const [chats, own] of groupBy(restored.filter(isScanned), (file) => path.dirname(file))) {
    if (path.basename(chats) !== 'chats') continue;
    const siblings = groupBy((await filesIn(chats)).filter(isScanned), shortIdOf);
    for (const shortId of new Set(own.flatMap((file) => shortIdOf(file) ?? []))) {
      const files = siblings.get(shortId) ?? [];
      if (files.length < 2) continue;
      const health = await Promise.all(files.map(healthOf));
      if (!health.includes('sound')) continue;
      // An empty transcript may be a session that has just begun. Moved, it would return as a stub.
      const sparesEmpty =
        health.includes('empty') && (await runsIn(env, path.dirname(chats)).catch(() => true));
      for (const [index, file] of files.entries()) {
        if (health[index] === 'broken' || (health[index] === 'empty' && !sparesEmpty))
          hazards.push({ path: file, suffix });
      }
    }
  }
  return hazards;
}

async function healthOf(file: string): Promise<Health> {
  let [hasHeader, hasConversation] = [false, false];
  for await (const record of recordsOf(file)) {
    if (textAt(record, 'sessionId') && textAt(record, 'projectHash')) {
      if (record.kind === 'subagent') return 'broken';
      hasHeader = true;
    }
    hasConversation ||= messagesIn(record).some(isConversation);
    if (hasHeader && hasConversation) return 'sound';
  }
  return hasHeader ? 'empty' : 'broken';
}
