import {
  APPENDIX,
  compare,
  type Addressed,
  type Conversation,
  type Message,
  type Source,
  type Trail,
} from '../../model/message';
import { unlessMissing } from '../../system/errors';
import { fs } from '../../system/fs';
import { countOf } from '../../system/text';
import { isPacked } from '../../system/zstd';
import { Asides } from './asides';
import type { AgentDescription, Aside, Said, SessionIn } from './description';
import { StartNeeded } from './records';

/** A smaller transcript is always read from its start, which takes no time worth saving. */
export const SEEK_ABOVE = 32 * 1024 * 1024;
/** What is read before the wanted place, for the calls and the first copies of records that lie there. */
const LEAD_IN = 1024 * 1024;
/** How far past the wanted place of a large transcript a page looks for a rewind. An export looks at all of it. */
const LOOK_AHEAD = 16 * 1024 * 1024;

/** A search's reading: the order does not matter, and what the sieve rejects is not given. */
export async function* siftMessages<S extends SessionIn>(
  description: AgentDescription<S>,
  source: Source<S>,
): AsyncGenerator<Message> {
  const isGone =
    description.leftovers?.prompts &&
    source.trashed &&
    source.locate(source.location) === undefined;
  // A sieve passes over most of a transcript, so only an unsifted one can show that there is none.
  const stream =
    isGone && (await isSilent(description.messages({ ...source, sieve: undefined })))
      ? (description.leftovers?.prompts?.(source) ?? [])
      : description.messages(source);
  for await (const said of stream) if (isShown(said)) yield messageOf(said);
  for await (const { subagent, messages } of description.asides(source)) {
    for await (const said of messages())
      if (isShown(said)) yield { ...(subagent && { subagent }), ...messageOf(said) };
  }
}

export async function openConversation<S extends SessionIn>(
  description: AgentDescription<S>,
  source: Source<S>,
): Promise<Conversation> {
  const named = description.plainTranscript?.(source);
  const stats = named && !isPacked(named) ? await unlessMissing(fs.stat(named)) : undefined;
  return new Reading(description, source, stats ? named : undefined, stats?.size ?? 0);
}

/** Puts an agent's messages and asides together, and gives each message its address. */
class Reading<S extends SessionIn> implements Conversation {
  readonly seekableBytes: number;
  /** Of the last pass. `isWhole` says that it saw every mention. */
  private pass?: Pass;

  constructor(
    private readonly description: AgentDescription<S>,
    private readonly source: Source<S>,
    private readonly file: string | undefined,
    bytes: number,
  ) {
    this.seekableBytes = bytes > SEEK_ABOVE ? bytes : 0;
  }

  get mayHaveAppendix(): boolean {
    return this.pass?.asides.areAllPlaced !== true;
  }

  async *from(offset: number): AsyncGenerator<Addressed> {
    let given = { offset: -1, index: 0 };
    try {
      const start = this.seekableBytes > 0 ? Math.max(0, offset - LEAD_IN) : 0;
      for await (const message of this.read(offset, start)) {
        given = message.address;
        yield message;
      }
    } catch (error) {
      if (!(error instanceof StartNeeded)) throw error;
      for await (const message of this.read(offset, 0))
        if (compare(message.address, given) > 0) yield message;
    }
  }

  async *appendix(): AsyncGenerator<Addressed> {
    if (!this.pass?.isWhole) await this.read(APPENDIX, 0).next();
    const pass = this.pass as Pass;
    this.pass = undefined;
    let index = 0;
    for (let aside; (aside = pass.asides.takeNext());) {
      for await (const message of pass.tell(aside))
        yield { ...message, address: { offset: APPENDIX, index: index++ } };
    }
  }

  private async *read(from: number, start: number): AsyncGenerator<Addressed> {
    const horizon = this.seekableBytes > 0 && this.source.isBrowsed ? from + LOOK_AHEAD : Infinity;
    const trail: Trail = { file: this.file, start, horizon, offset: start, damaged: 0 };
    const source: Source<S> = { ...this.source, trail };
    // The asides of a lead-in are read only if this pass can tell which are mentioned nowhere.
    const opensAsides = (): boolean => start === 0 || trail.offset >= from;
    const asides = await Asides.of(this.description.asides(source));
    const pass = (this.pass = new Pass(trail, asides, opensAsides));
    let address = { offset: -1, index: 0 };
    for await (const message of pass.weave(spokenIn(this.description, source))) {
      const { offset } = trail;
      address = { offset, index: offset === address.offset ? address.index + 1 : 0 };
      if (offset >= from) yield { ...message, address };
    }
    pass.isWhole = start === 0;
  }
}

/** One pass over a conversation. */
class Pass {
  isWhole = false;
  private readonly toolNames = new Map<string | undefined, string>();

  constructor(
    private readonly trail: Trail,
    readonly asides: Asides,
    private readonly opensAsides: () => boolean,
  ) {}

  /** Gives each aside at its first mention. A subagent comes before the result that reports on it. */
  async *weave(
    stream: AsyncIterable<Said>,
    inherited: Partial<Message> = {},
  ): AsyncGenerator<Message> {
    for await (const said of stream) {
      if (this.trail.damaged > 0) yield this.damageNote(inherited);
      const message = { ...inherited, ...messageOf(said) };
      if (said.callId && said.tool) this.toolNames.set(said.callId, said.tool);
      else if (this.toolNames.has(said.callId)) message.tool = this.toolNames.get(said.callId);
      const mentioned = this.asides.takeMentionedBy(said);
      const comesFirst = ({ subagent }: Aside): boolean =>
        subagent !== undefined && said.role === 'tool-result';
      for (const aside of mentioned) if (comesFirst(aside)) yield* this.tell(aside, message);
      if (isShown(said)) yield message;
      for (const aside of mentioned) if (!comesFirst(aside)) yield* this.tell(aside, message);
    }
    if (this.trail.damaged > 0) yield this.damageNote(inherited);
  }

  async *tell(aside: Aside, anchor?: Message): AsyncGenerator<Message> {
    if (anchor && !this.opensAsides()) return;
    const subagent = aside.subagent ?? anchor?.subagent;
    const tool = aside.subagent === undefined ? anchor?.tool : undefined;
    yield* this.weave(aside.messages(), {
      ...(subagent !== undefined && { subagent }),
      ...(tool !== undefined && { tool }),
      ...(anchor?.undone && { undone: true }),
    });
  }

  private damageNote({ subagent }: Partial<Message>): Message {
    const text = `[Left out: ${countOf(this.trail.damaged, 'record')} that cannot be read.]`;
    this.trail.damaged = 0;
    return { role: 'note', text, ...(subagent !== undefined && { subagent }) };
  }
}

async function* spokenIn<S extends SessionIn>(
  description: AgentDescription<S>,
  source: Source<S>,
): AsyncIterable<Said> {
  let hasSpoken = false;
  for await (const said of description.messages(source)) {
    source.signal?.throwIfAborted();
    hasSpoken = true;
    yield said;
  }
  if (!hasSpoken && !source.trail?.start) yield* description.leftovers?.prompts?.(source) ?? [];
}

async function isSilent(stream: AsyncIterable<Said>): Promise<boolean> {
  for await (const _ of stream) return false;
  return true;
}

function isShown({ role, text, images }: Said): boolean {
  return text !== '' || role === 'tool-call' || Boolean(images?.length);
}

/** Without the fields that are only for the kit, or are not set. */
function messageOf({ role, text, tool, at, undone, subagent, images }: Said): Message {
  const message: Message = { role, text };
  if (tool !== undefined) message.tool = tool;
  if (at !== undefined) message.at = at;
  if (undone) message.undone = true;
  if (subagent !== undefined) message.subagent = subagent;
  if (images?.length) message.images = images;
  return message;
}
