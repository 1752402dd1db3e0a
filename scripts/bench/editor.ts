import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { startEditor } from '../../test/support/editor';
import { append, read, write } from '../../test/support/files';
import type { TestHome } from '../../test/support/home';
import { tools } from '../../test/support/tools';
import { eventually } from '../../test/support/wait';
import { Workbench } from '../../test/support/workbench';
import { installChromium } from '../tools/chromium';
import { installCodeServer } from '../tools/code-server';
import type { Generated } from './claude-store';
import { median, type Finding } from './measure';

const WINDOWS = 3;
/** For the rest of the editor to finish starting. */
const SETTLE_MS = 5000;

type Sample = Record<'activation' | 'rows' | 'blocked', number> & { scannedEarly: boolean };

export async function benchEditor(
  home: TestHome,
  generated: readonly Generated[],
): Promise<Finding[]> {
  Object.assign(tools, { codeServer: installCodeServer(), chromium: installChromium() });
  const { context, visit, stop } = await startEditor(home, {
    settings: { 'remote.autoForwardPorts': false },
    companion: path.join(__dirname, 'probe'),
  });
  const samples: Record<'first' | 'later', Sample[]> = { first: [], later: [] };
  for (let round = 0; round < WINDOWS; round++) {
    for (const when of ['first', 'later'] as const) {
      if (when === 'first')
        fs.rmSync(home.path('.session-registry', 'cache'), { recursive: true, force: true });
      fs.rmSync(home.path('probe-port'), { force: true });
      // A browser profile of its own, or the window would start with our view open.
      const page = await context.browser()!.newPage();
      await visit(page, generated[0].cwd);
      samples[when].push(await sampleWindow(home, page, generated[0]));
      await page.close();
    }
  }
  await context.browser()!.close();
  // While an editor runs, later benchmarks would find Continue's sessions in use.
  await stop();
  const all = [...samples.first, ...samples.later];
  const under = (work: string, values: number[], limit: number): Finding => ({
    work,
    measured: `${median(values).toFixed(0)} ms (worst ${Math.max(...values).toFixed(0)})`,
    bar: `under ${limit} ms`,
    met: median(values) < limit,
  });
  const scanned = samples.first.some(({ scannedEarly }) => scannedEarly);
  return [
    under(
      'Activation, with loading the code',
      all.map(({ activation }) => activation),
      50,
    ),
    {
      work: 'Stores scanned before a view opens',
      measured: scanned ? 'some' : 'none',
      bar: 'none',
      met: !scanned,
    },
    under(
      "Opening the view to this workspace's rows, first",
      samples.first.map(({ rows }) => rows),
      300,
    ),
    under(
      "Opening the view to this workspace's rows, later",
      samples.later.map(({ rows }) => rows),
      300,
    ),
    under(
      'Longest block of the extension host, over that and a change',
      all.map(({ blocked }) => blocked),
      50,
    ),
  ];
}

async function sampleWindow(home: TestHome, page: Page, newest: Generated): Promise<Sample> {
  const ui = new Workbench(page);
  const probe = async (): Promise<Record<'activationMs' | 'blockedMs', number>> =>
    (await fetch(`http://127.0.0.1:${read(home.path('probe-port'))}`)).json();
  await ui.activityIcon.waitFor({ timeout: 90_000 });
  await eventually(probe);
  await page.waitForTimeout(SETTLE_MS);
  const scannedEarly = fs.existsSync(home.path('.session-registry', 'cache'));
  await probe();

  // Timed inside the page, from the click until a session's row is in the document.
  await page.evaluate(`
    addEventListener('mouseup', () => (window.clickedAt = performance.now()), { capture: true, once: true });
    new MutationObserver(() => {
      if (document.querySelector('.part.sidebar .monaco-list-row[aria-level="2"]'))
        window.rowsAfter ??= performance.now() - window.clickedAt;
    }).observe(document.body, { childList: true, subtree: true });`);
  await ui.activityIcon.click();
  const rows = Number(await (await page.waitForFunction('window.rowsAfter')).jsonValue());
  await ui.sessions.root.getByText('5,000 sessions').waitFor();
  const [title, original] = [`Changed at ${Date.now()}`, read(newest.transcript)];
  append(newest.transcript, [{ type: 'custom-title', customTitle: title, sessionId: newest.id }]);
  await ui.sessions.row(title).waitFor();
  const { blockedMs: blocked, activationMs: activation } = await probe();
  write(newest.transcript, original);
  assert.ok(activation > 0, 'the probe started too late');
  return { activation, rows, blocked, scannedEarly };
}
