import { isDone } from '../core/outcomes';
import type { SecretScan } from '../core/secrets/find';
import { describeSecret, quotedTitle, ROTATE, SCAN_LIMITS } from '../core/wording';
import type { Finding, Result, Session } from '../model/result';
import { countOf } from '../system/text';
import { Changes } from './changes';
import { notify, notifyError } from './notifications';
import type { Checklist, ChecklistPage } from './pages/checklist';
import { showKeysToRotate } from './pages/rotate';
import { withControls } from './progress';
import { askForValue, redact } from './rewriting';
import type { Services } from './services';
import { rowId } from './sidebar/rows';

const REDRAW_MS = 1000;
const ADD_VALUE = 'Look for a Value…';

/** `values` are the person's own. They last as long as the page. */
export async function findSecrets(
  services: Services,
  page: ChecklistPage,
  values: string[] = [],
): Promise<void> {
  const scan = await scanWithPage(services, page, values);
  if (!scan) return;
  const report = new SecretsReport(services, page, values, scan);
  if (scan.findings.length === 0) return report.tellOfNothing();
  const live = scan.findings.map(({ session }) => session).filter(({ state }) => state === 'live');
  await services.model.sizes.measure(live);
  report.show();
}

/** Shows the findings as they come. `undefined` if the person closed the page meanwhile, which stops the scan. */
async function scanWithPage(
  services: Services,
  page: ChecklistPage,
  values: string[],
): Promise<SecretScan | undefined> {
  const findings: Finding[] = [];
  const closed = new AbortController();
  let drawn = 0;
  const draw = (): void => {
    if (drawn > 0 && !page.isOpen) return closed.abort();
    if (findings.length === drawn) return;
    const checklist = { ...checklistOf(services, findings), notes: ['Scanning…'], isFilling: true };
    page.show(checklist, async () => false, { quietly: drawn > 0 });
    drawn = findings.length;
  };
  const timer = setInterval(draw, REDRAW_MS);
  const scan = await withControls((controls) =>
    services.registry.findSecrets(
      { values },
      {
        ...controls,
        signal: AbortSignal.any([closed.signal, controls.signal ?? closed.signal]),
        foundSecrets: (finding) => void (findings.push(finding) === 1 && draw()),
      },
    ),
  ).finally(() => clearInterval(timer));
  return drawn > 0 && !page.isOpen ? undefined : scan;
}

function checklistOf({ model }: Services, findings: readonly Finding[]): Checklist {
  const rows = findings.map(({ session, secrets, canRedact }, place) => ({
    session: model.sizes.applyTo(session),
    remark: canRedact ? undefined : 'can only be purged',
    details: secrets.map((secret, index) => ({
      text: describeSecret(secret),
      link: { action: `dismiss ${place} ${index}`, label: 'Not a Secret' },
    })),
  }));
  const explanation =
    'Live and in the Trash. Redact overwrites the secrets and keeps the session. Purge erases it whole.';
  return {
    title: 'Secrets',
    action: 'Redact…',
    otherAction: { action: 'purge', label: 'Purge…' },
    warnings: [],
    notes: [],
    groups: [{ title: 'Sessions with secrets', explanation, ticked: true, open: true, rows }],
  };
}

class SecretsReport {
  constructor(
    private readonly services: Services,
    private readonly page: ChecklistPage,
    private values: string[],
    private readonly scan: SecretScan,
  ) {}

  private get scope(): string {
    const { scanned, cancelled } = this.scan;
    return `${countOf(scanned, 'session')}${cancelled ? ', before the scan was cancelled' : ''}`;
  }

  private get bringBack(): string | false {
    return (
      this.scan.dismissed > 0 && `Bring Back ${countOf(this.scan.dismissed, 'Dismissed Value')}`
    );
  }

  tellOfNothing(): void {
    const { bringBack } = this;
    const [caveat] = this.scan.warnings;
    this.page.close();
    const text = [`No secrets were recognised in ${this.scope}.`, caveat, SCAN_LIMITS]
      .filter(Boolean)
      .join(' ');
    notify(this.services, caveat ? 'Warning' : 'Information', text, {
      [ADD_VALUE]: () => this.act('value', []),
      ...(bringBack && { [bringBack]: () => this.act('undismiss', []) }),
    });
  }

  show({ quietly = false } = {}): void {
    const { bringBack } = this;
    const checklist: Checklist = {
      ...checklistOf(this.services, this.scan.findings),
      warnings: this.scan.warnings,
      notes: [`Scanned ${this.scope}. ${SCAN_LIMITS}`, ROTATE],
      links: [
        { action: 'value', label: ADD_VALUE },
        ...(bringBack ? [{ action: 'undismiss', label: bringBack }] : []),
      ],
    };
    this.page.show(
      checklist,
      (action, ticked) =>
        this.act(action, ticked).catch((error: unknown) => {
          notifyError(this.services, error);
          return false;
        }),
      { quietly },
    );
  }

  /** Resolves to whether the page has served. */
  private async act(action: string, ticked: Session[]): Promise<boolean> {
    const { services, page, values } = this;
    if (action === 'go') return this.dropDone(await redact(services, ticked, values));
    if (action === 'purge') return this.dropDone(await this.purge(ticked));
    if (action === 'value') {
      const value = await askForValue();
      if (value) await findSecrets(services, page, [...values, value]);
    } else if (action === 'undismiss') {
      await services.registry.dismissSecrets({ forgetAll: true });
      await findSecrets(services, page, values);
    } else await this.dismiss(action.split(' ').slice(1).map(Number));
    return false;
  }

  /** Leaves the sessions that still hold their secrets. Says whether there is none. */
  private dropDone({ outcomes }: Result): boolean {
    const done = new Set(
      outcomes.filter(isDone).map(({ agent, sessionId }) => `${agent} ${sessionId}`),
    );
    this.scan.findings = this.scan.findings.filter(
      ({ session }) => !done.has(`${session.agent} ${session.sessionId}`),
    );
    if (done.size > 0 && this.scan.findings.length > 0) this.show({ quietly: true });
    return this.scan.findings.length === 0;
  }

  private async dismiss([place = -1, index = -1]: number[]): Promise<void> {
    const { scan } = this;
    const value = scan.findings[place]?.secrets[index]?.value;
    if (value === undefined) return;
    if (this.values.includes(value)) this.values = this.values.filter((each) => each !== value);
    else {
      await this.services.registry.dismissSecrets({ values: [value] });
      scan.dismissed++;
    }
    scan.findings = scan.findings
      .map((finding) => ({
        ...finding,
        secrets: finding.secrets.filter((each) => each.value !== value),
      }))
      .filter(({ secrets }) => secrets.length > 0);
    if (scan.findings.length > 0) this.show();
    else this.tellOfNothing();
  }

  private async purge(ticked: readonly Session[]): Promise<Result> {
    const { services } = this;
    const result = await new Changes(services).delete(ticked, { asGroup: true, purge: true });
    if (!result.outcomes.some(isDone)) return result;
    const tickedIds = new Set(ticked.map(rowId));
    const secrets = this.scan.findings
      .filter(({ session }) => tickedIds.has(rowId(session)))
      .flatMap((finding) => finding.secrets);
    const { traces, cancelled, warnings } = await withControls((controls) =>
      services.registry.traceSecrets(secrets, controls),
    );
    showKeysToRotate(services, {
      secrets,
      places: traces.map(({ path, title, secrets: held }) => ({
        path,
        why: `${title ? quotedTitle(title) : 'It'} still holds ${held.join(', ')}.`,
      })),
      warnings: cancelled ? ['The search was cancelled.', ...warnings] : warnings,
    });
    return result;
  }
}
