import { compare, type Addressed, type Conversation } from '../../model/message';
import type { Role, Session } from '../../model/result';
import { forTerminal, oneLine, shorten } from '../../system/text';
import type { SessionRef } from '../catalog/select';
import type { Context } from '../context';
import type { Controls } from '../controls';
import { RegistryError } from '../outcomes';
import { isSpoken } from '../wording';
import { parseCursor, parseHit, spellCursor, type Cursor } from './cursor';
import { searchFor } from './find';
import { maskerFor, type Masker } from './masker';
import { browse, digestOf, everyMessage } from './messages';
import { END, START, stretchBefore, stretchFrom, type Stretch } from './paging';

// A conversation as a model gets it: a little at a time, and masked.

const STRETCH = { messages: 100, characters: 2_000_000 };
const MOST_OTHER_MATCHES = 10;
const LONGEST_NAME = 100;
/** The most of a passage that one message takes. JSON may double that. */
const SHARES = { alone: 0.45, spoken: 0.25, other: 0.03 };
const BEFORE_A_MATCH = 0.3;

export interface PassageRequest {
  ref: SessionRef;
  /** `hit` is a snippet's. Without one, it is the first message that has the text. */
  place: 'start' | 'end' | { cursor: string } | { text?: string; hit?: string };
  /** How long the messages may be, as JSON. */
  characters: number;
}

export interface PassageMessage {
  role: Role;
  text: string;
  tool?: string;
  at?: string;
  undone?: true;
  subagent?: string;
  /** The cursor of what was cut from it. */
  more?: string;
}

export interface Passage {
  session: Session;
  messages: PassageMessage[];
  /** Cursors, where there is more. */
  earlier?: string;
  later?: string;
  otherMatches?: string[];
}

export async function readPassage(
  context: Context,
  { ref, place, characters }: PassageRequest,
  { signal }: Controls,
): Promise<Passage> {
  const { entry, conversation } = await browse(context, ref, signal);
  const [cursor, ...others] = await cursorsOf(conversation, place);
  const { messages, hasEarlier, next } = await stretchAt(conversation, cursor);
  const shown = await fill(messages, cursor, characters, maskerFor(context, entry));
  const taken = messages.filter((message) => shown.has(message));
  const [first, last] = [taken[0], taken.at(-1)];
  const following = (last && messages[messages.indexOf(last) + 1]?.address) ?? next;
  return {
    session: entry.session,
    messages: taken.map((message) => shown.get(message) as PassageMessage),
    ...(first &&
      (hasEarlier || first !== messages[0]) && {
        earlier: spellCursor({ kind: 'before', address: first.address }),
      }),
    ...(following && { later: spellCursor({ kind: 'from', address: following }) }),
    ...(others.length > 0 && { otherMatches: others.map(spellCursor) }),
  };
}

/** Where to read, and then the other places that have the text. */
async function cursorsOf(
  conversation: Conversation,
  place: PassageRequest['place'],
): Promise<[Cursor, ...Cursor[]]> {
  if (place === 'start') return [{ kind: 'from', address: START }];
  if (place === 'end') return [{ kind: 'before', address: END }];
  if ('cursor' in place) return [parseCursor(place.cursor)];
  const search = place.text === undefined ? undefined : searchFor(place.text);
  const hit = place.hit === undefined ? undefined : parseHit(place.hit);
  const others: Cursor[] = [];
  let wanted: Cursor | undefined;
  for await (const message of everyMessage(conversation)) {
    const [span] = search?.spansIn(message.text) ?? [];
    const cursor = { kind: 'near', address: message.address, character: span?.start } as const;
    if (!wanted && (hit ? digestOf(message) === hit.digest : span))
      wanted = { ...cursor, character: hit?.character ?? span?.start };
    else if (span && others.length < MOST_OTHER_MATCHES) others.push(cursor);
    if (wanted && (!search || others.length === MOST_OTHER_MATCHES)) break;
  }
  if (wanted) return [wanted, ...others];
  const missing = place.hit ? 'is that hit' : 'has that text';
  throw new RegistryError('registry/bad-request', `No message of this session ${missing}.`);
}

async function stretchAt(conversation: Conversation, { kind, address }: Cursor): Promise<Stretch> {
  if (kind === 'before') return stretchBefore(conversation, address, STRETCH);
  const rest = await stretchFrom(
    conversation,
    address,
    kind === 'rest' ? { messages: 1 } : STRETCH,
  );
  if (kind !== 'near') return rest;
  const { messages, hasEarlier } = await stretchBefore(conversation, address, STRETCH);
  return { messages: [...messages, ...rest.messages], hasEarlier, next: rest.next };
}

/** Takes messages outwards from the cursor, two later for each earlier one, for as long as they fit. */
async function fill(
  messages: readonly Addressed[],
  cursor: Cursor,
  characters: number,
  mask: Masker,
): Promise<Map<Addressed, PassageMessage>> {
  const isEarlier = ({ address }: Addressed): boolean => compare(address, cursor.address) < 0;
  const earlier = messages.filter(isEarlier).reverse();
  const later = messages.filter((message) => !isEarlier(message));
  const shown = new Map<Addressed, PassageMessage>();
  let room = characters;
  for (let turn = 0; earlier.length + later.length > 0; turn++) {
    const side = later.length === 0 || (turn % 3 === 2 && earlier.length > 0) ? earlier : later;
    const message = side.shift() as Addressed;
    const part = await partOf(message, turn === 0 ? cursor : undefined, characters, mask);
    const size = JSON.stringify(part).length + 1;
    if (size > room && turn > 0) side.length = 0;
    else {
      room -= size;
      shown.set(message, part);
    }
  }
  return shown;
}

/** `cursor` is given if it points at this message. */
async function partOf(
  message: Addressed,
  cursor: Cursor | undefined,
  characters: number,
  mask: Masker,
): Promise<PassageMessage> {
  const { role, text, tool, at, undone, subagent, address } = message;
  const { kind, character = 0 } = cursor ?? {};
  const share =
    kind === 'rest' ? 'alone' : kind === 'near' || isSpoken(message) ? 'spoken' : 'other';
  const length = Math.floor(characters * SHARES[share]);
  const aroundMatch = Math.min(
    character - Math.floor(length * BEFORE_A_MATCH),
    text.length - length,
  );
  const start = kind === 'rest' ? character : Math.max(0, aroundMatch);
  const end = Math.min(text.length, start + length);
  const masked = await mask({ text, start, end });
  const shown = forTerminal(masked.text.slice(masked.start, masked.end)).toWellFormed();
  // A part from the middle is read again from the message's start.
  const unread = kind === 'rest' || start === 0 ? end : 0;
  return {
    role,
    text: (start > 0 ? '…' : '') + shown + (end < text.length ? '…' : ''),
    tool: tool && shorten(oneLine(tool), LONGEST_NAME),
    at: at === undefined ? undefined : new Date(at).toISOString(),
    undone,
    subagent: subagent && shorten(oneLine(subagent), LONGEST_NAME),
    more:
      unread < text.length ? spellCursor({ kind: 'rest', address, character: unread }) : undefined,
  };
}
