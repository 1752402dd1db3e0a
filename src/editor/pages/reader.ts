import * as vscode from 'vscode';
import { RegistryError } from '../../core/outcomes';
import type { Address } from '../../model/message';
import type { Session } from '../../model/result';
import { messageOf } from '../../system/errors';
import { shorten } from '../../system/text';
import { refOf } from '../changes';
import { forLabel } from '../escape';
import { notifyError } from '../notifications';
import type { Services } from '../services';
import { Page, paragraphs, type PageEvent } from './page';

/** The buttons that stand for the command of the same name. */
const COMMANDS = ['delete', 'restore', 'purge', 'resume', 'export'];

const html = (): Promise<typeof import('./conversation-html')> => import('./conversation-html');

/** One read-only tab, which each click on a session reuses. */
export class Reader {
  private page?: Page;
  private shown?: { session: Session; next?: Address };
  private following?: vscode.Disposable;
  private opens = 0;

  constructor(private readonly services: Services) {}

  async open(listed: Session): Promise<void> {
    const { registry, machine, model } = this.services;
    const turn = ++this.opens;
    const [first, { headerHtml, messagesHtml }] = await Promise.all([
      registry.read({ ref: refOf(listed) }),
      html(),
    ]);
    if (turn !== this.opens) return;
    // The focus stays in the tree, so that the arrow and Delete keys go on working there.
    if (!this.page) {
      this.page = new Page('reader', '', (event) => this.handle(event), true);
      this.following = model.onDidSettle(() => void this.follow());
    } else this.page.panel.reveal(undefined, true);
    this.shown = { session: first.session, next: first.next };
    this.page.panel.title = forLabel(shorten(first.session.title, 30));
    this.page.show(`${headerHtml(first.session, machine)}
      <main tabindex="0"><p id="footprint" class="quiet">Finding its files…</p>${messagesHtml(first)}</main>`);
  }

  private handle({ action }: PageEvent): void {
    if (action === 'closed') {
      this.following?.dispose();
      this.page = this.shown = undefined;
    } else if (action === 'ready') void this.showFootprint();
    else if (action === 'more')
      this.showMore().catch((error: unknown) => notifyError(this.services, error));
    else if (COMMANDS.includes(action))
      void vscode.commands.executeCommand(`sessionRegistry.${action}`, this.shown?.session);
  }

  private async showFootprint(): Promise<void> {
    const { shown, services } = this;
    if (!shown) return;
    const { footprintHtml } = await html();
    const footprint = await services.registry.show(refOf(shown.session)).then(
      (detail) => footprintHtml(detail, services.machine),
      (error: unknown) => paragraphs([messageOf(error)], 'warning'),
    );
    if (shown === this.shown) this.page?.replace('footprint', footprint);
  }

  private async showMore(): Promise<void> {
    const { shown } = this;
    const from = shown?.next;
    if (!shown || !from) return;
    shown.next = undefined;
    const next = await this.services.registry.read({ ref: refOf(shown.session), place: { from } });
    shown.next = next.next;
    if (shown === this.shown) this.page?.replace('more', (await html()).messagesHtml(next));
  }

  /** The tab goes with its session into the Trash and back, and closes on a purge. */
  private async follow(): Promise<void> {
    const { shown, services } = this;
    if (!shown) return;
    const now = services.model.successorOf(shown.session);
    if (now && now.deletionId === shown.session.deletionId) {
      const before = shown.session;
      shown.session = now;
      if (JSON.stringify(now) !== JSON.stringify(before))
        this.page?.replace('header', (await html()).headerHtml(now, services.machine));
      return;
    }
    // The model knows live sessions only while they are on screen, so ask.
    const { sessionId: id, agent } = shown.session;
    try {
      shown.session = now ?? (await services.registry.read({ ref: { id, agent } })).session;
      if (shown !== this.shown) return;
      this.page?.replace('header', (await html()).headerHtml(shown.session, services.machine));
      await this.showFootprint();
    } catch (error) {
      if (error instanceof RegistryError && shown === this.shown) this.page?.close();
    }
  }
}
