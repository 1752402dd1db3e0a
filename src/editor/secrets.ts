import { isDone } from '../core/outcomes';
import type { Finding } from '../core/secrets/find';
import type { SecretTrace } from '../core/secrets/trace';
import { quotedTitle } from '../core/wording';
import type { Session } from '../model/result';
import { unique } from '../system/collections';
import { abbreviateHome } from '../system/environment';
import { countOf, oneLine } from '../system/text';
import { Changes } from './changes';
import { forHtml } from './escape';
import { notify, notifyError } from './notifications';
import type { ChecklistPage } from './pages/checklist';
import { Page, paragraphs } from './pages/page';
import { withControls } from './progress';
import { reveal } from './reveal';
import type { Services } from './services';
import { rowId } from './sidebar/rows';

const ROTATE =
  'A purge cannot take a key back from the provider that it was sent to. Rotate each key.';

export async function findSecrets(services: Services, page: ChecklistPage): Promise<void> {
  const { findings, scanned, cancelled, warnings } = await withControls((controls) =>
    services.registry.findSecrets({}, controls),
  );
  const scope = `${countOf(scanned, 'session')}${cancelled ? ', before the scan was cancelled' : ''}`;
  if (findings.length === 0) {
    const caveat = warnings[0] ? ` ${warnings[0]}` : '';
    return notify(
      services,
      caveat ? 'Warning' : 'Information',
      `No secrets were recognised in ${scope}.${caveat}`,
    );
  }
  const { sizes } = services.model;
  await sizes.measure(
    findings.map(({ session }) => session).filter(({ state }) => state === 'live'),
  );
  const group = {
    title: 'Sessions with secrets',
    explanation: 'Live and in the Trash. A purge erases the whole session.',
    ticked: true,
    open: true,
    rows: findings.map(({ session, secrets }) => ({
      session: sizes.applyTo(session),
      details: secrets.map(({ kind, masked }) => `${kind}: ${masked}`),
    })),
  };
  const checklist = {
    title: 'Secrets',
    action: 'Purge…',
    warnings,
    notes: [`Scanned ${scope}.`, ROTATE],
    groups: [group],
  };
  page.show(checklist, (_action, ticked) =>
    purgeAndTrace(services, findings, ticked).catch((error: unknown) => {
      notifyError(services, error);
      return false;
    }),
  );
}

/** Resolves to whether anything was purged. */
async function purgeAndTrace(
  services: Services,
  findings: readonly Finding[],
  ticked: readonly Session[],
): Promise<boolean> {
  const { outcomes } = await new Changes(services).delete(ticked, { asGroup: true, purge: true });
  if (!outcomes.some(isDone)) return false;

  const tickedIds = new Set(ticked.map(rowId));
  const secrets = findings
    .filter(({ session }) => tickedIds.has(rowId(session)))
    .flatMap((finding) => finding.secrets);
  const { traces, cancelled, warnings } = await withControls((controls) =>
    services.registry.traceSecrets(
      secrets.map(({ value }) => value),
      controls,
    ),
  );
  const isWhole = !cancelled && warnings.length === 0;
  const verdict =
    traces.length > 0
      ? `They still stand in ${countOf(traces.length, 'place')}`
      : `They stand nowhere else in ${isWhole ? "your agents' stores or the Trash" : 'what could be searched'}`;
  const keys = unique(secrets.map(({ kind, masked }) => `${kind}: ${masked}`));
  const page = new Page('traces', 'Rotate These Keys', ({ action, value }) => {
    const trace = action === 'reveal' ? traces[Number(value)] : undefined;
    if (trace) reveal(trace.path).catch((error: unknown) => notifyError(services, error));
  });
  page.show(`
    <header><h1>Rotate these keys</h1>${paragraphs([ROTATE])}</header>
    <main>
      <ul>${keys.map((key) => `<li><code>${forHtml(key)}</code></li>`).join('')}</ul>
      <h2>${verdict}</h2>
      ${paragraphs([cancelled && 'The search was cancelled.', ...warnings], 'warning')}
      <ul>${traces.map((trace, index) => traceHtml(services, trace, index)).join('')}</ul>
      ${paragraphs(['Your projects, shell history and backups were not searched.'])}
    </main>`);
  return true;
}

function traceHtml(
  { machine }: Services,
  { path, title, secrets }: SecretTrace,
  index: number,
): string {
  const place = (title ? `${quotedTitle(title)}, in ` : '') + abbreviateHome(machine, path);
  return `<li>${forHtml(oneLine(place))} <code>${forHtml(secrets.join(', '))}</code>
    <button class="link" data-action="reveal" data-value="${index}">Reveal</button></li>`;
}
