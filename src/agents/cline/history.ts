import type { TrashedSession } from '../../model/session';
import { parseJson, textAt } from '../../system/json';
import { readRecords } from '../../system/lines';
import { resolveLinks } from '../../system/paths';
import type { Purge, Purged } from '../kit/description';
import { plainText } from '../kit/messages';
import { isThere } from '../kit/side-places';
import { claimPrompts } from '../kit/trace-rules';
import { promptsIn } from './messages';
import { messagesOf, type ClineSession } from './places';

const TAGGED = /<user_input\b[^>]*>([^]*?)<\/user_input>/g;
const COLUMNS = { sessions: 'prompt', session_search: 'content', hub_events: 'envelope_json' };
const UNMATCHED = 'It may keep prompts of the session, but nothing is left to match them with.';

/** The terminal's prompt history has no ids, so it is matched by text. */
export async function historyLines(purge: Purge<ClineSession>, path: string): Promise<void> {
  if (!(await isThere(path))) return;
  const entries = new Set<string>();
  for await (const line of readRecords(await resolveLinks(path)))
    entries.add(textAt(line, 'prompt')?.trim() ?? '');
  entries.delete('');
  const claims = new Map<Purged, string[]>();
  for (const session of entries.size > 0 ? purge.purged : []) {
    const typed = await typedBy(session);
    const present = [...typed].filter((prompt) => entries.has(prompt));
    if (present.length > 0) claims.set(session, present);
    if (typed.size === 0 && session.locate(session.location) === undefined)
      session.leave(path, UNMATCHED);
  }
  if (claims.size === 0) return;
  const others = [
    ...purge.live.map(({ location }) => messagesOf(location)),
    ...(await purge.trashed()).map(({ locate, location }) => locate(messagesOf(location))),
  ];
  const typedByOthers = new Set<string>();
  for (const file of others)
    for await (const prompt of promptsIn(file))
      if (entries.has(prompt.trim())) typedByOthers.add(prompt.trim());
  for (const [session, present] of claims) {
    const own = claimPrompts(session, path, present, typedByOthers);
    if (own.length > 0) session.remove({ kind: 'lines', path, where: { '#prompt': own } });
  }
}

/** Its rows have the prompts too: those that a rewind took back, and all that leftovers have. */
async function typedBy(session: TrashedSession): Promise<Set<string>> {
  const typed = new Set<string>();
  for await (const prompt of promptsIn(session.locate(messagesOf(session.location))))
    typed.add(prompt.trim());
  for (const database of session.databases) {
    for (const [table, column] of Object.entries(COLUMNS)) {
      for await (const row of session.savedRows(database, table)) {
        const cell = textAt(row, column) ?? '';
        if (!cell.includes('<user_input')) continue;
        for (const [, prompt = ''] of plainText(parseJson(cell) ?? cell).matchAll(TAGGED))
          typed.add(prompt.trim());
      }
    }
  }
  return typed;
}
