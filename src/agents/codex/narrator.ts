import { isObject, listAt, textAt, valueAt, type JsonObject } from '../../system/json';
import type { Said } from '../kit/description';
import { notes } from '../kit/messages';
import { pasteNamesIn } from './pastes';
import { mentionOf, saidIn } from './record';
import { newPromptFinder, voicesIn } from './voices';

/** Codex gives the model about this much of a command's output, or more. */
const NEVER_CUT = 10_000;

/**
 * Tells once what a rollout records several times. Earlier records decide only whether a text is
 * told and in which voice, never its words, since a search sees only some of them.
 */
export class Narrator {
  private readonly newPromptIn = newPromptFinder();
  /** Long outputs from events. The model may turn out to have been given all of one. */
  private outputs: Said[] = [];
  private lastText?: string;
  private goal?: string;
  private isReviewing = false;

  /** `hasPast` says that earlier turns of the conversation are told elsewhere. */
  constructor(
    private readonly threadId: string,
    private readonly hasPast: boolean,
  ) {}

  *tell(record: JsonObject): Generator<Said> {
    const { type, payload } = record;
    // Compaction repeats earlier turns. Only a rollout that begins with it has no other copy.
    if (type === 'compacted' && !this.hasPast && this.lastText === undefined)
      for (const item of listAt(payload, 'replacement_history').filter(isObject))
        yield* this.tell(item);
    const event = textAt(payload, 'item', 'type') ?? textAt(payload, 'type') ?? '';
    if (event === 'task_complete' || event === 'turn_aborted') yield* this.rest();
    if (/^(?:task_complete|turn_aborted|(?:entered|exited)_review_mode)$/.test(event))
      this.isReviewing = event === 'entered_review_mode';
    if (event === 'CommandExecution') this.holdOutput(valueAt(payload, 'item'));
    for (const said of [...saidIn(record), ...this.promptIn(record), ...this.goalIn(payload)]) {
      if (said.role !== 'note' || said.text !== this.lastText) yield said;
      if (said.text !== '') this.lastText = said.text;
      this.outputs = this.outputs.filter(({ text }) => !said.text.includes(text));
      if (said.role === 'tool-result') yield* this.rest(({ callId }) => callId === said.callId);
    }
  }

  /** The outputs of which the model was given only a part. */
  rest(isDue: (output: Said) => boolean = () => true): Said[] {
    const due = this.outputs.filter(isDue);
    this.outputs = this.outputs.filter((output) => !due.includes(output));
    return due;
  }

  private holdOutput(command: unknown): void {
    const text = textAt(command, 'aggregated_output') ?? '';
    if (text.length > NEVER_CUT)
      this.outputs.push({ role: 'tool-result', text, callId: textAt(command, 'id') });
  }

  private promptIn(record: JsonObject): Said[] {
    const prompt = this.newPromptIn(record);
    if (!prompt) return [];
    const voices = voicesIn(prompt.words, prompt.media);
    // A review logs what its subagent was asked as if it were a prompt of this thread.
    const asked = textAt(record, 'payload', 'thread_id') ?? this.threadId;
    if (asked !== this.threadId) return [mentionOf(asked)];
    if (this.isReviewing) return voices.map((each) => ({ ...each, role: 'note' }));
    const mentions = pasteNamesIn(prompt.words);
    return voices.map((each) => (each.role === 'user' ? { ...each, mentions } : each));
  }

  /** It is logged again whenever its progress changes. */
  private goalIn(event: unknown): Said[] {
    const goal = textAt(event, 'goal', 'objective');
    if (goal === undefined || goal === this.goal) return [];
    this.goal = goal;
    return notes(`Goal: ${goal}`);
  }
}
