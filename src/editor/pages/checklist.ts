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
  private sessions: Session[] = [];
  /** By row id, for each session that has been shown in this tab. */
  private readonly ticks = new Map<string, boolean>();
  private unfolded = new Set<number>();
  private act?: Act;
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
    const {
      title,
      notes,
      warnings,
      groups,
      action,
      otherAction,
      links = [],
      isFilling,
    } = checklist;
    const sessionsOf = ({ rows }: ChecklistGroup): Session[] => rows.map(({ session }) => session);
    const preselected = new Set(
      groups
        .filter(({ ticked }) => ticked)
        .flatMap(sessionsOf)
        .map(rowId),
    );
    this.sessions = uniqueBy(groups.flatMap(sessionsOf), rowId);
    this.act = act;
    const ids = this.sessions.map(rowId);
    for (const id of ids) if (!this.ticks.has(id)) this.ticks.set(id, preselected.has(id));
    const indexes = new Map(ids.map((id, index) => [id, index]));
    const data = {
      isFilling,
      sizes: this.sessions.map(({ bytes }) => bytes),
      ticked: ids.flatMap((id, index) => (this.ticks.get(id) ? index : [])),
      groups: groups.map(({ rows }) => ({
        rows: rows.map(({ session, remark, link, details = [] }) => ({
          index: indexes.get(rowId(session)),
          title: session.title,
          facts: this.factsOf(session, remark),
          link,
          details,
        })),
      })),
    };
    const sections = groups.map((group, place) =>
      groupHtml({ ...group, open: group.open ?? this.unfolded.has(place) }),
    );
    if (!quietly) this.page?.panel.reveal();
    this.page ??= new Page('checklist', title, (event) => this.handle(event));
    this.page.show(`
      <header><h1>${forHtml(title)}</h1>${paragraphs(notes)}${paragraphs(warnings.slice(0, 3), 'warning')}
        ${links.length > 0 ? `<p class="links">${links.map((each) => button(each.action, each.label, 'link')).join('')}</p>` : ''}</header>
      <main data-checklist="${forHtml(JSON.stringify(data))}">${sections.join('')}</main>
      <footer>
        <button id="go" class="primary go">${forHtml(action)}</button>
        ${otherAction ? `<button id="${otherAction.action}" class="secondary go">${forHtml(otherAction.label)}</button>` : ''}${button('cancel', 'Close')}
        <span id="total" class="quiet" role="status"></span>
      </footer>`);
  }

  private factsOf(session: Session, remark?: string): string {
    const facts = [remark, summaryOf(session), abbreviateHome(this.machine, session.cwd ?? '')];
    return oneLine(facts.filter(Boolean).join(' · '));
  }

  private handle({ action, value }: PageEvent): void {
    const indexes = new Set(Array.isArray(value) ? value.map(Number) : []);
    if (action === 'closed') {
      [this.page, this.act, this.sessions, this.unfolded] = [undefined, undefined, [], new Set()];
      this.ticks.clear();
    } else if (action === 'cancel') this.page?.close();
    else if (action === 'unfolded') this.unfolded = indexes;
    else if (action === 'ticked')
      this.sessions.forEach((session, index) => this.ticks.set(rowId(session), indexes.has(index)));
    else if (action === 'read')
      void vscode.commands.executeCommand('sessionRegistry.open', this.sessions[Number(value)]);
    else if (action !== 'ready' && !this.isActing)
      void this.run(
        action,
        this.sessions.filter((_, index) => indexes.has(index)),
      );
  }

  private async run(action: string, ticked: Session[]): Promise<void> {
    const { page } = this;
    this.isActing = true;
    const isDone = await this.act?.(action, ticked);
    this.isActing = false;
    if (isDone) page?.close();
  }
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
