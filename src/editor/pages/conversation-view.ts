import type { Controls } from '../../core/controls';
import type { Finds } from '../../core/read/find';
import { END, START } from '../../core/read/paging';
import type { ConversationPage, Place } from '../../core/read/read';
import { compare, type Address } from '../../model/message';
import type { Session } from '../../model/result';
import { messageOf } from '../../system/errors';
import { TextSearch } from '../../system/text-search';
import { refOf } from '../refs';
import type { Services } from '../services';
import { paragraphs, type Page } from './page';
import type { Bookmark, Piece, Request, Sought, Tail } from './reader-protocol';

const SHORTEST_PAUSE_MS = 1500;
/** Looking for new turns takes at most one part in this many of the time. */
const PAUSE_PER_READ = 20;

const html = (): Promise<typeof import('./conversation-html')> => import('./conversation-html');

/** Serves one session's conversation to the reader's page, which keeps what is loaded. */
export class ConversationView {
  private readonly running = new Map<string, AbortController>();
  private tail?: Tail;
  private timer?: NodeJS.Timeout;
  private isDisposed = false;

  constructor(
    private readonly services: Services,
    private readonly page: Page,
    readonly id: number,
    public session: Session,
    public bookmark?: Bookmark,
    private sought?: Sought,
  ) {
    this.lookForNewTurns(SHORTEST_PAUSE_MS);
  }

  /** The page has loaded, which it does again when its tab moves to another window. */
  start(): void {
    if (this.sought) this.seek(this.sought);
    else this.post({ kind: 'open', bookmark: this.bookmark });
  }

  seek(sought: Sought): void {
    this.sought = sought;
    this.post({ kind: 'seek', text: sought.text });
  }

  handle(request: Request): void {
    if (request.kind === 'load') void this.run('load', (controls) => this.load(request, controls));
    else if (request.kind === 'find')
      void this.run('find', (controls) => this.find(request.text, controls));
    else if (request.kind === 'tail') this.tail = request.tail;
    else if (request.kind === 'bookmark') this.bookmark = request.bookmark;
    else void this.showPiece(request);
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
    for (const each of this.running.values()) each.abort();
  }

  private post(message: object): void {
    if (!this.isDisposed) this.page.post({ ...message, view: this.id });
  }

  /** A request takes the place of the one of its kind that is still running. */
  private async run(kind: string, work: (controls: Controls) => Promise<object>): Promise<void> {
    this.running.get(kind)?.abort();
    const running = new AbortController();
    this.running.set(kind, running);
    const answer = await work({ signal: running.signal }).catch((error: unknown) => ({
      kind: 'failed',
      of: kind,
      problem: messageOf(error),
    }));
    if (!running.signal.aborted) this.post(answer);
  }

  private async load(
    { place, wanted, ticket }: Extract<Request, { kind: 'load' }>,
    controls: Controls,
  ): Promise<object> {
    const ref = refOf(this.session);
    const page = await this.services.registry.read({ ref, place, wanted }, controls);
    return { kind: 'section', ticket, section: await sectionOf(page, place, wanted) };
  }

  private async find(text: string, controls: Controls): Promise<object> {
    const sought = this.sought?.text === text ? this.sought : undefined;
    this.sought = undefined;
    const { messages, hasMore }: Finds = text.trim()
      ? await this.services.registry.find({ ref: refOf(this.session), text }, controls)
      : { messages: [], hasMore: false };
    const alike = messages.flatMap(({ digest }, index) => (digest === sought?.digest ? index : []));
    return {
      kind: 'found',
      text,
      pattern: new TextSearch(text).inText.source,
      addresses: messages.map(({ address }) => address),
      hasMore,
      chosen: sought && (alike[sought.alikeBefore] ?? 0),
    };
  }

  private async showPiece(piece: Piece): Promise<void> {
    const { excerptHtml, idOf, imageHtml } = await html();
    const [{ registry }, ref] = [this.services, refOf(this.session)];
    const shown = await (
      piece.kind === 'image'
        ? registry.image({ ...piece, ref }).then(imageHtml)
        : registry.excerpt({ ...piece, ref }).then((text) => excerptHtml(text, piece))
    ).catch((error: unknown) => paragraphs([messageOf(error)], 'warning'));
    if (!this.isDisposed) this.page.replace(idOf(piece), shown);
  }

  /** By asking, since a new turn may be a row or a subagent's line, which no watcher ties to this session. */
  private lookForNewTurns(pause: number): void {
    if (this.isDisposed) return;
    this.timer = setTimeout(() => {
      const began = performance.now();
      void this.rereadTail().then(() =>
        this.lookForNewTurns(
          Math.max(SHORTEST_PAUSE_MS, PAUSE_PER_READ * (performance.now() - began)),
        ),
      );
    }, pause);
  }

  private async rereadTail(): Promise<void> {
    const { tail, session, services } = this;
    if (!tail || session.state !== 'live' || !this.page.panel.visible) return;
    if (services.model.isChanging) return;
    await this.run('tail', async (controls) => {
      const [{ from, wanted }, ref] = [tail, refOf(session)];
      const page = await services.registry.read({ ref, place: { from }, wanted }, controls);
      return { kind: 'tail', from, section: await sectionOf(page, { from }, wanted) };
    });
  }
}

async function sectionOf(
  { messages, hasEarlier, next }: ConversationPage,
  place: Place,
  wanted?: string,
): Promise<object> {
  const asked = typeof place === 'string' ? START : (Object.values(place)[0] as Address);
  const last = messages.at(-1)?.address ?? asked;
  const endsTurns = compare(last, END) < 0 && (!next || compare(next, END) === 0);
  return {
    html: (await html()).messagesHtml(messages),
    first: messages[0]?.address ?? asked,
    hasEarlier,
    next,
    endsTurns,
    wanted,
  };
}
