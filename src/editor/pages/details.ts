import * as vscode from 'vscode';
import { NOT_DONE, quotedTitle, VERDICTS, withTitles } from '../../core/wording';
import type { Outcome, Remaining, Session } from '../../model/result';
import { groupBy } from '../../system/collections';
import { abbreviateHome } from '../../system/environment';
import { countOf, oneLine } from '../../system/text';
import { forHtml } from '../escape';
import { notifyError } from '../notifications';
import { reveal } from '../reveal';
import type { Services } from '../services';
import { copyFinder } from '../stale';
import { Page, paragraphs } from './page';

const NAMED_IN_HEADING = 3;

/** What a change did not do and why, by title. It follows the sessions that still hold a copy. */
export async function showDetails(
  services: Services,
  outcomes: readonly Outcome[],
  purgeCopy: (copy: Session) => Promise<unknown> = async () => undefined,
): Promise<void> {
  const isPurge = outcomes.every(({ outcome }) => outcome.startsWith('purged'));
  const title = isPurge ? 'What Remains' : 'Details';
  let drawn: DetailsHtml | undefined;
  const draw = async (): Promise<string> => {
    drawn = await DetailsHtml.of(services, outcomes, purgeCopy);
    return drawn.html;
  };
  const body = await draw();
  const page = new Page('details', title, ({ action, value }) => {
    if (action === 'closed') following.dispose();
    if (action === 'act')
      drawn?.act(Number(value)).catch((error: unknown) => notifyError(services, error));
  });
  const hasCopies = outcomes.some(({ copies }) => copies);
  const following = services.model.onDidSettle(() => {
    if (!hasCopies) return;
    draw().then(
      (html) => page.update('details', html),
      (error: unknown) => notifyError(services, error),
    );
  });
  const note =
    isPurge && 'The purge is done, but these places still hold some of the text, or may.';
  page.show(
    `<header><h1>${isPurge ? 'What remains' : title}</h1>${paragraphs([note])}</header>${body}`,
  );
}

class DetailsHtml {
  readonly html: string;
  private readonly actions: (() => unknown)[] = [];

  static async of(
    services: Services,
    outcomes: readonly Outcome[],
    purgeCopy: (copy: Session) => Promise<unknown>,
  ): Promise<DetailsHtml> {
    const now = await services.registry.list({ state: 'all' });
    const copiesOf = copyFinder(now);
    return new DetailsHtml(services, outcomes, {
      copiesOf,
      purgeCopy,
      isWhole: now.warnings.length === 0,
    });
  }

  private constructor(
    private readonly services: Services,
    outcomes: readonly Outcome[],
    private readonly present: {
      copiesOf: ReturnType<typeof copyFinder>;
      purgeCopy: (copy: Session) => Promise<unknown>;
      /** No store was unreadable, so a session that is not listed is gone. */
      isWhole: boolean;
    },
  ) {
    const alike = groupBy(outcomes, ({ outcome, reason, remaining, cleanupPending }) =>
      JSON.stringify([outcome, reason, remaining, cleanupPending]),
    );
    this.html = `<main id="details">${[...alike.values()].map((each) => this.section(each)).join('')}</main>`;
  }

  async act(index: number): Promise<void> {
    await this.actions[index]?.();
  }

  /** For sessions of which the same is to be said. */
  private section(alike: readonly Outcome[]): string {
    const first = alike[0] as Outcome;
    const { outcome, reason, remaining = [], cleanupPending } = first;
    const titles = alike.map(({ title, sessionId }) => quotedTitle(title ?? sessionId));
    const others = titles.slice(NAMED_IN_HEADING);
    const rest = `<details><summary>And ${countOf(others.length, 'more session')}</summary>${paragraphs(others)}</details>`;
    return `<section>
      <h2>${VERDICTS[outcome]}: ${forHtml(titles.slice(0, NAMED_IN_HEADING).join(', '))}</h2>
      ${others.length > 0 ? rest : ''}${paragraphs([reason && oneLine(reason)], 'reason')}
      <ul>${remaining.map((place) => this.place(first, place)).join('')}</ul>
      ${paragraphs([cleanupPending && 'The rest of the cleanup will be retried. The Trash shows it until then.'])}
    </section>`;
  }

  private place(
    { agent, copies = [], outcome, cleanupPending }: Outcome,
    { path, why }: Remaining,
  ): string {
    const { copiesOf, purgeCopy, isWhole } = this.present;
    const named = copies.filter(({ location }) => location === path);
    const present = named.flatMap(({ sessionId }) => copiesOf({ sessionId, agent }));
    const titleOf = (sessionId: string): string | undefined => {
      const [session] = copiesOf({ sessionId, agent });
      return session?.title;
    };
    if (named.length > 0 && present.length === 0 && isWhole && !cleanupPending)
      return '<li class="quiet">The session that held a copy has gone too.</li>';
    const buttons = present.flatMap((copy) => {
      const name = present.length > 1 ? quotedTitle(copy.title) : 'It';
      return [
        this.button(`Purge ${name} Too…`, () => purgeCopy(copy), 'primary'),
        this.button(`Read ${name}`, () =>
          vscode.commands.executeCommand('sessionRegistry.open', copy),
        ),
      ];
    });
    // A copy may have gone to the Trash, or come back, since the purge.
    const place = present.length === 1 ? (present[0]?.location ?? path) : path;
    return `<li>
      <p>${NOT_DONE[outcome] ? `${NOT_DONE[outcome]}. ` : ''}${forHtml(withTitles(oneLine(why), titleOf))}</p>
      <p class="quiet">${forHtml(oneLine(abbreviateHome(this.services.machine, place)))}</p>
      <div class="buttons">${buttons.join('')}${this.button('Reveal', () => reveal(place))}</div>
    </li>`;
  }

  private button(label: string, action: () => unknown, kind = 'secondary'): string {
    const index = this.actions.push(action) - 1;
    return `<button data-action="act" data-value="${index}" class="${kind}">${forHtml(label)}</button>`;
  }
}
