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
  labels(kind = '') {
    return this.root
      .locator(`.monaco-list-row${kind}`)
      .evaluateAll((rows) =>
        rows
          .sort((one, other) => Number(one.dataset.index) - Number(other.dataset.index))
          .map((row) => row.querySelector('.label-name')?.textContent),
      );
  }

  shows(labels: string[]) {
    return eventually(async () => assert.deepEqual(await this.labels(), labels));
  }

  /** As `shows`, but without the rows of groups. */
  lists(titles: string[]) {
    if (titles.length === 0) return this.shows([]);
    return eventually(async () =>
      assert.deepEqual(await this.labels(':not([aria-expanded])'), titles),
    );
  }

  /** The letters of the icon, which must be a picture that the browser can draw. */
  hasMark(label: string, letters: string) {
    return eventually(async () => {
      const svg = await this.row(label)
        .locator('.custom-view-tree-node-item-icon')
        .evaluate(async (icon) => {
          const picture = icon.ownerDocument.createElement('img');
          picture.src = JSON.parse(globalThis.getComputedStyle(icon).backgroundImage.slice(4, -1));
          await picture.decode();
          return atob(picture.src.split(',')[1]);
        });
      assert.match(svg, new RegExp(`>${letters}</text>`));
    });
  }

  /** The letters that are drawn at the row's end. */
  hasBadge(label: string, badge: string) {
    return eventually(async () => {
      const content = await this.row(label)
        .locator('.monaco-icon-label')
        .evaluate((element) => globalThis.getComputedStyle(element, '::after').content);
      assert.equal(content, badge ? `"${badge}"` : 'none');
    });
  }

  describes(label: string, description: RegExp) {
    return comesToRead(this.row(label).locator('.label-description'), description);
  }

  /** What stands beside the view's title. */
  totals(text: RegExp) {
    return eventually(async () =>
      assert.match((await this.root.locator('.pane-header .description').textContent())!, text),
    );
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

  /** Another row's tooltip may cover this one, and stays while the mouse rests there. */
  private async uncover(label: string) {
    await this.page.mouse.move(0, 0);
    await this.settle(label);
    return this.row(label);
  }

  async hover(label: string) {
    await (await this.uncover(label)).hover();
  }

  clickIcon(label: string, action: string) {
    return this.clickRevealed(this.row(label), action, () => this.hover(label));
  }

  clickTitleIcon(action: string) {
    const header = this.root.locator('.pane-header');
    return this.clickRevealed(header, action, () => header.hover());
  }

  /** An icon shows only under the mouse, and a late refresh may move it from there. */
  private clickRevealed(owner: Locator, action: string, hover: () => Promise<void>) {
    return eventually(async () => {
      await hover();
      const icon = owner.locator(`.action-label[aria-label^="${action}"]`);
      await icon.click({ trial: true, timeout: 3000 });
      await icon.click({ timeout: 10_000 }).catch((error: Error) => {
        // A click that was sent is not repeated: the test's next step shows whether it worked.
        if (!error.message.includes('performing click action')) throw error;
      });
    }, 60_000);
  }

  async click(label: string, modifiers: 'ControlOrMeta'[] = []) {
    await (await this.uncover(label)).click({ position: { x: 60, y: 10 }, modifiers });
    // Or its tooltip would come to cover what it has opened.
    await this.page.mouse.move(0, 0);
  }

  /** `actions` leads through the submenus. */
  async chooseFromMenu(label: string, ...actions: string[]) {
    await this.openMenu(label);
    await this.chooseInMenu(actions);
  }

  async openMenu(label: string) {
    await (await this.uncover(label)).click({ button: 'right' });
  }

  async chooseFromTitleMenu(...actions: string[]) {
    await this.clickTitleIcon('More Actions');
    await this.chooseInMenu(actions);
  }

  private async chooseInMenu(actions: string[]) {
    // A menu ignores a release of the button in its first moments.
    for (const action of actions)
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

  highlights(text: RegExp) {
    return comesToRead(this.page.locator('.quick-input-list .monaco-list-row.focused'), text);
  }

  menuLabels() {
    return this.page.locator('.monaco-menu .action-label:not(.separator)').allTextContents();
  }

  tabs(title: string) {
    return this.page.locator('.tab', { hasText: title });
  }

  /** Clicks a button of the page in front. */
  press(label: string | RegExp) {
    return this.webview.getByRole('button', { name: label, exact: true }).click();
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
