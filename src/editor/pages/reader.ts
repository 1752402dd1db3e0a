import * as vscode from 'vscode';
import { RegistryError } from '../../core/outcomes';
import type { Session } from '../../model/result';
import { messageOf } from '../../system/errors';
import { isObject } from '../../system/json';
import { shorten } from '../../system/text';
import { forLabel } from '../escape';
import { refOf } from '../refs';
import type { Services } from '../services';
import { copyFinder, isNotFound, tellWhatHappened } from '../stale';
import { ConversationView } from './conversation-view';
import { Page, paragraphs, type PageEvent } from './page';
import { footprintHtml, headerHtml, readerHtml } from './reader-html';
import type { Bookmark, Request, Sought } from './reader-protocol';

/** The buttons that stand for the command of the same name. */
const COMMANDS = ['delete', 'restore', 'purge', 'resume', 'export'];

/** One read-only tab, which each click on a session reuses. */
export class Reader {
  private page?: Page;
  private shown?: ConversationView;
  private following?: vscode.Disposable;
  private readonly bookmarks = new Map<string, Bookmark | undefined>();
  private opens = 0;

  constructor(private readonly services: Services) {}

  open({ sought, ...session }: Session & { sought?: Sought }): void {
    const { services, shown } = this;
    // The focus stays in the tree, so that the arrow and Delete keys go on working there.
    if (!this.page) {
      this.page = new Page('reader', '', (event) => this.handle(event), true);
      this.following = services.model.onDidSettle(() => void this.follow());
    } else this.page.panel.reveal(undefined, true);
    if (shown?.session.location === session.location && keyOf(shown.session) === keyOf(session))
      return sought && shown.seek(sought);
    this.leave();
    const [id, bookmark] = [++this.opens, this.bookmarks.get(keyOf(session))];
    this.shown = new ConversationView(services, this.page, id, session, bookmark, sought);
    this.page.panel.title = forLabel(shorten(session.title, 30));
    this.page.show(readerHtml(session, services.machine, id));
  }

  private leave(): void {
    if (this.shown) this.bookmarks.set(keyOf(this.shown.session), this.shown.bookmark);
    this.shown?.dispose();
    this.shown = undefined;
  }

  private handle({ action, value }: PageEvent): void {
    const { shown } = this;
    if (action === 'closed') {
      this.following?.dispose();
      this.leave();
      this.page = undefined;
    } else if (action === 'ready') {
      shown?.start();
      void this.showFootprint();
    } else if (COMMANDS.includes(action))
      void vscode.commands.executeCommand(`sessionRegistry.${action}`, shown?.session);
    // The page of the session before may still be speaking.
    else if (isObject(value) && value.view === shown?.id) shown?.handle(value as Request);
  }

  private async showFootprint(): Promise<void> {
    const { shown, services } = this;
    if (!shown) return;
    const detail = await services.registry
      .show(refOf(shown.session))
      .catch((error: unknown) => ({ error }));
    if (shown !== this.shown) return;
    if (!('error' in detail)) {
      services.model.sizes.adopt([detail]);
      return this.page?.replace('footprint', footprintHtml(detail, services.machine));
    }
    if (isNotFound(detail.error) && !services.model.isChanging) return this.openSuccessor(shown);
    const warning = paragraphs([messageOf(detail.error)], 'warning');
    this.page?.replace('footprint', `<div id="footprint">${warning}</div>`);
  }

  /** It was opened from a page or a search that is out of date. */
  private async openSuccessor(shown: ConversationView): Promise<void> {
    const now = await this.services.registry.list({ state: 'all' });
    if (shown !== this.shown) return;
    const [successor] = copyFinder(now)(shown.session);
    if (successor) return this.open(successor);
    this.page?.close();
    tellWhatHappened(this.services, [shown.session], now);
  }

  /** The tab goes with its session into the Trash and back, and closes on a purge. */
  private async follow(): Promise<void> {
    const { shown, services } = this;
    if (!shown) return;
    const before = shown.session;
    const { sessionId: id, agent } = before;
    try {
      // The model knows live sessions only while they are on screen, so ask for the others.
      const now =
        services.model.successorOf(before) ??
        (await services.registry.read({ ref: { id, agent } })).session;
      if (shown !== this.shown || JSON.stringify(now) === JSON.stringify(before)) return;
      shown.session = now;
      this.page?.update('header', headerHtml(now, services.machine));
      if (now.deletionId !== before.deletionId) await this.showFootprint();
    } catch (error) {
      if (error instanceof RegistryError && shown === this.shown) this.page?.close();
    }
  }
}

function keyOf({ agent, sessionId }: Session): string {
  return `${agent} ${sessionId}`;
}
