import * as vscode from 'vscode';
import type { Session } from '../../model/result';
import { uniqueBy } from '../../system/collections';
import { abbreviateHome, type Machine } from '../../system/environment';
import { oneLine } from '../../system/text';
import { forHtml } from '../escape';
import { rowId, summaryOf } from '../sidebar/rows';
import { totalOf } from '../sidebar/sizes';
import { button, Page, paragraphs, type PageEvent } from './page';

interface Link {
  action: string;
  label: string;
}

export interface ChecklistGroup {
  title: string;
  explanation: string;
  ticked: boolean;
  /** At first. The person's folding is kept from then on. */
  open?: boolean;
  /** Beside the explanation. */
  link?: Link;
  rows: {
    session: Session;
    remark?: string;
    link?: Link;
    details?: { text: string; link?: Link }[];
  }[];
}

export interface Checklist {
  title: string;
  notes: (string | false)[];
  warnings: string[];
  groups: ChecklistGroup[];
  /** The label of the button that goes on. */
  action: string;
  /** A second button that acts on the ticked sessions. */
  otherAction?: Link;
  /** Below the notes. */
  links?: Link[];
  /** More rows are to come, so nothing can be done yet. */
  isFilling?: boolean;
}

type Act = (action: string, ticked: Session[]) => Promise<boolean>;

/**
 * A tab in which the person ticks sessions. It stays open until `act` says that it is done, and keeps
 * its ticks when it is filled again. A session that is in several groups has one tick.
 */
export class ChecklistPage {
  private page?: Page;
  private shown?: { checklist: Checklist; act: Act };
  /** By row id, for each session that has been shown in this tab. */
  private readonly ticks = new Map<string, boolean>();
  private isActing = false;

  constructor(private readonly machine: Machine) {}

  get isOpen(): boolean {
    return this.page !== undefined;
  }

  close(): void {
    this.page?.close();
  }

  /** `quietly` leaves the focus where it is. */
  show(checklist: Checklist, act: Act, { quietly = false } = {}): void {
    this.shown = { checklist, act };
    const { groups } = checklist;
    const preselected = new Set(sessionsIn(groups.filter(({ ticked }) => ticked)).map(rowId));
    for (const id of sessionsIn(groups).map(rowId))
      if (!this.ticks.has(id)) this.ticks.set(id, preselected.has(id));
    if (this.page) {
      if (!quietly) this.page.panel.reveal();
      return this.fill();
    }
    this.page = new Page('checklist', checklist.title, (event) => this.handle(event));
    this.page.show('<div id="checklist"></div>');
  }

  private fill(): void {
    if (!this.shown) return;
    const { checklist } = this.shown;
    this.page?.post({
      kind: 'checklist',
      html: checklistHtml(checklist),
      isFilling: checklist.isFilling,
      sessions: sessionsIn(checklist.groups).map((session) => ({
        id: rowId(session),
        bytes: session.bytes,
        isTicked: this.ticks.get(rowId(session)),
      })),
      groups: checklist.groups.map(({ rows }) =>
        rows.map(({ session, remark, link, details = [] }) => ({
          id: rowId(session),
          title: session.title,
          facts: this.factsOf(session, remark),
          link,
          details,
        })),
      ),
    });
  }

  private factsOf(session: Session, remark?: string): string {
    const facts = [remark, summaryOf(session), abbreviateHome(this.machine, session.cwd ?? '')];
    return oneLine(facts.filter(Boolean).join(' · '));
  }

  /** The page names sessions by row id, since it may have been filled again since the click. */
  private handle({ action, value }: PageEvent): void {
    const ids = new Set([value].flat());
    const named = sessionsIn(this.shown?.checklist.groups ?? []).filter((session) =>
      ids.has(rowId(session)),
    );
    if (action === 'closed') {
      [this.page, this.shown] = [undefined, undefined];
      this.ticks.clear();
    } else if (action === 'ready') this.fill();
    else if (action === 'cancel') this.page?.close();
    else if (action === 'tick' || action === 'untick')
      for (const session of named) this.ticks.set(rowId(session), action === 'tick');
    else if (action === 'read')
      for (const session of named)
        void vscode.commands.executeCommand('sessionRegistry.open', session);
    else if (!this.isActing) void this.run(action, named);
  }

  private async run(action: string, ticked: Session[]): Promise<void> {
    const { page } = this;
    this.isActing = true;
    const isDone = await this.shown?.act(action, ticked);
    this.isActing = false;
    if (isDone) page?.close();
  }
}

function sessionsIn(groups: readonly ChecklistGroup[]): Session[] {
  return uniqueBy(
    groups.flatMap(({ rows }) => rows.map(({ session }) => session)),
    rowId,
  );
}

/** Without the rows, which the page makes. */
function checklistHtml(checklist: Checklist): string {
  const { title, notes, warnings, groups, action, otherAction, links = [] } = checklist;
  return `<div id="checklist">
    <header><h1>${forHtml(title)}</h1>${paragraphs(notes)}${paragraphs(warnings.slice(0, 3), 'warning')}
      ${links.length > 0 ? `<p class="links">${links.map((each) => button(each.action, each.label, 'link')).join('')}</p>` : ''}</header>
    <main>${groups.map(groupHtml).join('')}</main>
    <footer>
      <button id="go" class="primary go">${forHtml(action)}</button>
      ${otherAction ? `<button id="${otherAction.action}" class="secondary go">${forHtml(otherAction.label)}</button>` : ''}${button('cancel', 'Close')}
      <span id="total" class="quiet" role="status"></span>
    </footer>
  </div>`;
}

function groupHtml({ title, explanation, open, link, rows }: ChecklistGroup): string {
  const total = rows.length > 0 ? totalOf(rows.map(({ session }) => session)) : 'none';
  return `<details ${open ? 'open' : ''}>
    <summary>
      <input type="checkbox" aria-label="${forHtml(title)}" ${rows.length > 0 ? '' : 'disabled'}>
      <strong>${forHtml(title)}</strong> <span class="total">${total}</span>
      <div class="quiet">${forHtml(explanation)} ${link ? button(link.action, link.label, 'link') : ''}</div>
    </summary>
  </details>`;
}
