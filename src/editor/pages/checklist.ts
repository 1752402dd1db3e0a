import * as vscode from 'vscode';
import type { Session } from '../../model/result';
import { uniqueBy } from '../../system/collections';
import { abbreviateHome, type Machine } from '../../system/environment';
import { oneLine } from '../../system/text';
import { forHtml } from '../escape';
import { rowId, summaryOf, totalOf } from '../sidebar/rows';
import { button, Page, paragraphs } from './page';

export interface ChecklistGroup {
  title: string;
  explanation: string;
  ticked: boolean;
  open?: boolean;
  /** A link beside the explanation, which ends the page with this action. */
  link?: { action: string; label: string };
  rows: { session: Session; details?: string[] }[];
}

export interface Checklist {
  title: string;
  notes: (string | false)[];
  warnings: string[];
  groups: ChecklistGroup[];
  /** The label of the button that goes on. */
  action: string;
}

/**
 * Lets the person tick sessions. It stays open until `act` says that it is done, so that a question
 * that was declined costs no ticks. A session that is in several groups has one tick.
 */
export function showChecklist(
  machine: Machine,
  { title, notes, warnings, groups, action }: Checklist,
  act: (action: string, ticked: Session[]) => Promise<boolean>,
): void {
  const sessions = uniqueBy(
    groups.flatMap(({ rows }) => rows.map(({ session }) => session)),
    rowId,
  );
  const indexes = new Map(sessions.map((session, index) => [rowId(session), index]));
  const data = {
    sizes: sessions.map(({ bytes }) => bytes),
    groups: groups.map(({ ticked, rows }) => ({
      ticked,
      rows: rows.map(({ session, details = [] }) => ({
        index: indexes.get(rowId(session)),
        title: session.title,
        facts: oneLine(
          [summaryOf(session), abbreviateHome(machine, session.cwd ?? '')]
            .filter(Boolean)
            .join(' · '),
        ),
        details,
      })),
    })),
  };
  let isActing = false;
  const page = new Page('checklist', title, ({ action: chosen, value }) => {
    if (chosen === 'cancel') page.close();
    if (chosen === 'read')
      return void vscode.commands.executeCommand('sessionRegistry.open', sessions[Number(value)]);
    if (['ready', 'closed', 'cancel'].includes(chosen) || isActing) return;
    const ticked = (Array.isArray(value) ? value : []).flatMap(
      (index) => sessions[Number(index)] ?? [],
    );
    isActing = true;
    void act(chosen, ticked).then((done) => {
      isActing = false;
      if (done) page.close();
    });
  });
  page.show(`
    <header><h1>${forHtml(title)}</h1>${paragraphs(notes)}${paragraphs(warnings.slice(0, 3), 'warning')}</header>
    <main data-checklist="${forHtml(JSON.stringify(data))}">${groups.map(groupHtml).join('')}</main>
    <footer>
      <button id="go" class="primary">${forHtml(action)}</button>${button('cancel', 'Close')}
      <span id="total" class="quiet" role="status"></span>
    </footer>`);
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
