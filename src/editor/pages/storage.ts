import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Inventory } from '../../core/tidy/inventory';
import type { Session } from '../../model/result';
import { messageOf } from '../../system/errors';
import { Throttle } from '../../system/throttle';
import type { Services } from '../services';
import { button, Page, paragraphs, type PageEvent } from './page';
import { storageHtml, type Target } from './storage-html';

const COMMANDS = ['cleanUp', 'emptyTrash'];
const SETTLE_MS = 100;
/** While an agent keeps changing its store, measuring takes about one part in this many of the time. */
const REST_PER_WORK = 3;
const REST_PER_WALK = 20;

/** The one Storage tab. It follows the stores while it is visible. */
export class StoragePage {
  private page?: Page;
  private following?: vscode.Disposable;
  private targets: (Target | undefined)[] = [];
  private shrinkable: Session[] = [];
  private otherBytes: Inventory['otherBytes'];
  private nextWalkAt = 0;
  private readonly measuring = new Throttle(
    () => this.measure(),
    SETTLE_MS,
    (error) =>
      this.page?.update(
        'storage',
        `<main id="storage">${paragraphs([messageOf(error)], 'warning')}</main>`,
      ),
  );

  constructor(private readonly services: Services) {}

  open(): void {
    if (this.page) return this.page.panel.reveal();
    const { model } = this.services;
    const page = (this.page = new Page('storage', 'Storage', (event) => this.handle(event)));
    const followIfVisible = (): void => {
      model.followLive(this, page.panel.visible);
      this.measuring.request();
    };
    this.following = vscode.Disposable.from(
      page.panel.onDidChangeViewState(followIfVisible),
      model.onDidSettle(() => this.measuring.request()),
    );
    model.followLive(this, true);
    page.show(`<main id="storage"><h1>Storage</h1>${paragraphs(['Measuring…'])}</main>
      <footer>${button('cleanUp', 'Clean Up…', 'primary')}${button('emptyTrash', 'Empty Trash…')}</footer>`);
  }

  private handle({ action, value }: PageEvent): void {
    if (action === 'ready') this.measuring.request();
    else if (action === 'bar') this.show(this.targets[Number(value)]);
    else if (action === 'shrink')
      void vscode.commands.executeCommand('sessionRegistry.shrink', this.shrinkable[Number(value)]);
    else if (COMMANDS.includes(action))
      void vscode.commands.executeCommand(`sessionRegistry.${action}`);
    else if (action === 'closed') {
      this.following?.dispose();
      this.services.model.followLive(this, false);
      [this.page, this.otherBytes, this.nextWalkAt] = [undefined, undefined, 0];
    }
  }

  private show(target: Target | undefined): void {
    if (target === undefined) return;
    if (target === 'leftovers')
      return void vscode.commands.executeCommand('sessionRegistry.cleanUp');
    if (target === 'copies')
      return void vscode.commands.executeCommand('sessionRegistry.protectSessions');
    const view = target === 'trash' ? 'trash' : 'sessions';
    this.services.views[view].setFilter(target === 'trash' ? {} : target);
    void vscode.commands.executeCommand(`sessionRegistry.${view}.focus`);
  }

  /** The sessions first, and then the agents' other files, which may take far longer. */
  private async measure(): Promise<void> {
    if (!this.page?.isOpen || !this.page.panel.visible) return;
    const { registry } = this.services;
    const began = performance.now();
    await this.draw(await registry.inventory({}));
    const drawnAt = performance.now();
    if (drawnAt >= this.nextWalkAt) {
      await this.draw(await registry.inventory({ withOtherFiles: true }));
      this.nextWalkAt = performance.now() + REST_PER_WALK * (performance.now() - drawnAt);
    }
    await sleep(REST_PER_WORK * (drawnAt - began));
  }

  private async draw(inventory: Inventory): Promise<void> {
    const { sizes, projects } = this.services.model;
    sizes.adopt(inventory.live);
    await projects.learn(inventory.live);
    this.otherBytes = inventory.otherBytes ?? this.otherBytes;
    const { html, targets, shrinkable } = storageHtml(
      { ...inventory, otherBytes: this.otherBytes },
      projects,
    );
    [this.targets, this.shrinkable] = [targets, shrinkable];
    this.page?.update('storage', html);
  }
}
