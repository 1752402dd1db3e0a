import {
  APPENDIX,
  compare,
  type Address,
  type Addressed,
  type Conversation,
} from '../../model/message';

/** How much a stretch may hold. One message always fits. */
export interface Capacity {
  messages: number;
  /** Of those, how many may be neither a subagent's nor undone. The others are folded together. */
  unfolded?: number;
  characters?: number;
  /** A longer message counts as this long. */
  longest?: number;
}

/** Consecutive messages. It never runs from the last turn into the appendix. */
export interface Stretch {
  messages: Addressed[];
  hasEarlier: boolean;
  /** Where the next one begins, if there may be more. */
  next?: Address;
}

export const START: Address = { offset: 0, index: 0 };
/** Just after the last turn. */
export const END: Address = { offset: APPENDIX, index: 0 };
const FIRST_SPAN = 512 * 1024;

export async function stretchFrom(
  conversation: Conversation,
  from: Address,
  capacity: Capacity,
): Promise<Stretch> {
  const isAppendix = from.offset === APPENDIX;
  const hasEarlier = compare(from, START) > 0;
  const load = new Load(capacity);
  for await (const each of isAppendix ? conversation.appendix() : conversation.from(from.offset)) {
    if (compare(each.address, from) < 0) continue;
    load.add(each);
    if (load.isOver)
      return { messages: load.messages.slice(0, -1), hasEarlier, next: each.address };
  }
  const next = !isAppendix && conversation.mayHaveAppendix ? END : undefined;
  return { messages: load.messages, hasEarlier, next };
}

/** Reads ever more of a large transcript, back from the place, until that fills the stretch. */
export async function stretchBefore(
  conversation: Conversation,
  until: Address,
  capacity: Capacity,
): Promise<Stretch> {
  const isAppendix = compare(until, END) > 0;
  const end = Math.min(until.offset, conversation.seekableBytes);
  for (let span = FIRST_SPAN; ; span *= 4) {
    const from = isAppendix ? 0 : Math.max(0, end - span);
    const load = new Load(capacity);
    let [isFull, next] = [false, undefined as Address | undefined];
    for await (const each of isAppendix ? conversation.appendix() : conversation.from(from)) {
      if (compare(each.address, until) >= 0) {
        next = each.address;
        break;
      }
      for (load.add(each); load.isOver; isFull = true) load.dropFirst();
    }
    if (!isFull && from > 0) continue;
    if (!isAppendix && conversation.mayHaveAppendix) next ??= END;
    return { messages: load.messages, hasEarlier: isFull || isAppendix, next };
  }
}

class Load {
  readonly messages: Addressed[] = [];
  private unfolded = 0;
  private characters = 0;

  constructor(private readonly capacity: Capacity) {}

  get isOver(): boolean {
    const { messages, unfolded = Infinity, characters = Infinity } = this.capacity;
    const count = this.messages.length;
    return (
      count > 1 && (count > messages || this.unfolded > unfolded || this.characters > characters)
    );
  }

  add(message: Addressed): void {
    this.messages.push(message);
    this.weigh(message, 1);
  }

  dropFirst(): void {
    this.weigh(this.messages.shift() as Addressed, -1);
  }

  private weigh({ text, subagent, undone }: Addressed, sign: 1 | -1): void {
    if (subagent === undefined && !undone) this.unfolded += sign;
    this.characters += sign * Math.min(text.length, this.capacity.longest ?? Infinity);
  }
}
