import assert from 'node:assert/strict';
import path from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { PROJECT } from '../../scripts/tools/shell';
import { eventually } from './wait';

const STARTUP = { timeout: 90_000 };

/** The window draws each part in its own time, so a text is awaited and never read just once. */
function comesToRead(element: Locator, text: RegExp) {
  return eventually(async () => assert.match(await element.innerText(), text));
}

/** One of the sidebar's trees. */
class Pane {
  readonly root: Locator;

  constructor(
    private readonly page: Page,
    title: string,
  ) {
    this.root = page
      .locator('.part.sidebar .pane')
      .filter({ has: page.locator('.pane-header h3.title', { hasText: title }) });
  }

  row(label: string) {
    const name = this.page.locator('.label-name').getByText(label, { exact: true });
    return this.root.locator('.monaco-list-row').filter({ has: name }).first();
  }

  /** The rows on screen, in order. */
  labels() {
    return this.root
      .locator('.monaco-list-row')
      .evaluateAll((rows) =>
        rows
          .sort((one, other) => Number(one.dataset.index) - Number(other.dataset.index))
          .map((row) => row.querySelector('.label-name')?.textContent),
      );
  }

  shows(labels: string[]) {
    return eventually(async () => assert.deepEqual(await this.labels(), labels));
  }

  describes(label: string, description: RegExp) {
    return comesToRead(this.row(label).locator('.label-description'), description);
  }

  /** Waits for the row, and for the list to stop moving under the mouse. */
  async settle(label: string) {
    await this.row(label).waitFor();
    await eventually(async () => {
      const before = await this.labels();
      await this.page.waitForTimeout(600);
      assert.deepEqual(await this.labels(), before);
    });
  }

  async hover(label: string) {
    await this.settle(label);
    await this.row(label).hover();
  }

  async clickIcon(label: string, action: string) {
    await this.hover(label);
    await this.row(label).locator(`.action-label[aria-label^="${action}"]`).click();
  }

  async clickTitleIcon(action: string) {
    await this.root.locator('.pane-header').hover();
    await this.root.locator(`.pane-header .action-label[aria-label^="${action}"]`).click();
  }

  async click(label: string, modifiers: 'ControlOrMeta'[] = []) {
    await this.settle(label);
    await this.row(label).click({ position: { x: 60, y: 10 }, modifiers });
    // Or its tooltip would come to cover what it has opened.
    await this.page.mouse.move(0, 0);
  }

  async chooseFromMenu(label: string, action: string) {
    await this.settle(label);
    await this.row(label).click({ button: 'right' });
    // A menu ignores a release of the button in its first moments.
    await this.page
      .locator('.monaco-menu .action-label')
      .getByText(action, { exact: true })
      .click({ delay: 250 });
  }
}

/** A VS Code window, used with the mouse and the keyboard. */
export class Workbench {
  readonly sessions: Pane;
  readonly trash: Pane;
  readonly results: Pane;
  readonly modal: Locator;
  readonly activityIcon: Locator;

  constructor(readonly page: Page) {
    this.sessions = new Pane(page, 'Sessions');
    this.trash = new Pane(page, 'Trash');
    this.results = new Pane(page, 'Search Results');
    this.modal = page.locator('.monaco-dialog-box');
    this.activityIcon = page
      .locator('.part.activitybar .action-item')
      .filter({ has: page.locator('a[aria-label^="Session Registry"]') });
  }

  async openSidebar() {
    await this.activityIcon.waitFor(STARTUP);
    await eventually(async () => {
      if ((await this.activityIcon.getAttribute('aria-selected')) !== 'true')
        await this.activityIcon.click();
      await this.sessions.root.waitFor({ timeout: 3000 });
    }, STARTUP.timeout);
  }

  /** During a slow refresh, and for a moment after, VS Code's progress badge covers ours. */
  showsBadge(count: number) {
    return comesToRead(this.activityIcon.locator('.badge-content'), new RegExp(`^${count}$`));
  }

  async resizeSidebar(width: number) {
    const { mouse } = this.page;
    const box = (await this.page.locator('.part.sidebar').boundingBox())!;
    await mouse.move(box.x + box.width, 400);
    await mouse.down();
    await mouse.move(box.x + width, 400, { steps: 4 });
    await mouse.up();
  }

  async runCommand(title: string) {
    await eventually(async () => {
      await this.page.keyboard.press('Escape');
      await this.page.locator('.part.statusbar').focus();
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input').fill(`>${title}`, { timeout: 3000 });
      await this.pickerRow(title).click({ timeout: 3000 });
    });
  }

  /** Answers an input box. */
  async type(prompt: string | RegExp, text: string) {
    await this.page.locator('.quick-input-widget').getByText(prompt).first().waitFor();
    await this.page.locator('.quick-input-box input').fill(text);
    await this.page.keyboard.press('Enter');
  }

  pickerRow(text: string) {
    return this.page
      .locator('.quick-input-list .monaco-list-row')
      .filter({ hasText: text })
      .first();
  }

  async readModal() {
    const text = await this.modal.locator('.dialog-message-container').innerText();
    return {
      text,
      buttons: await this.modal.locator('.dialog-buttons .monaco-button').allTextContents(),
    };
  }

  /** Clicks a button of the modal, and returns what the modal said. */
  async answer(button: string) {
    const { text } = await this.readModal();
    const box = await this.modal.elementHandle();
    await this.modal.locator('.dialog-buttons').getByText(button, { exact: true }).click();
    await box!.waitForElementState('hidden');
    return text;
  }

  notification(text: string | RegExp) {
    return this.page
      .locator('.notifications-toasts .notification-list-item')
      .filter({ hasText: text })
      .first();
  }

  clickInNotification(text: string | RegExp, button: string) {
    return this.notification(text)
      .locator('.monaco-button')
      .getByText(button, { exact: true })
      .click();
  }

  get webview() {
    return this.page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame');
  }

  /** Needs the setting `window.autoDetectColorScheme`. */
  async screenshotInBothThemes(name: string) {
    for (const colorScheme of ['dark', 'light'] as const) {
      await this.page.emulateMedia({ colorScheme });
      await this.page
        .locator(`.monaco-workbench.${colorScheme === 'dark' ? 'vs-dark' : 'vs'}`)
        .waitFor();
      // A webview gets the theme a moment after the window.
      await this.page.waitForTimeout(500);
      await this.screenshot(`${name}-${colorScheme}`);
    }
  }

  /** Saved for a person to look at; no test compares pixels. */
  async screenshot(name: string) {
    await this.page.screenshot({ path: path.join(PROJECT, '.test-output', `${name}.png`) });
  }
}
