import * as vscode from 'vscode';
import { SAFETY_NETS } from '../../core/config-keys';
import { messageOf } from '../../system/errors';
import { Throttle } from '../../system/throttle';
import { notifyError } from '../notifications';
import { withControls } from '../progress';
import type { SafetyNet } from '../safety-net';
import type { Services } from '../services';
import { Page, paragraphs, type PageEvent } from './page';
import { progressHtml, stakesHtml } from './protect-html';

const SETTLE_MS = 200;

/** The one Protect Sessions tab. */
export class ProtectPage {
  private page?: Page;
  private following?: vscode.Disposable;
  private readonly weighing = new Throttle(
    () => this.draw(),
    SETTLE_MS,
    (error) =>
      this.page?.update(
        'stakes',
        `<main id="stakes">${paragraphs([messageOf(error)], 'warning')}</main>`,
      ),
  );

  constructor(
    private readonly services: Services,
    private readonly net: SafetyNet,
  ) {}

  open(): void {
    if (this.page) {
      this.page.panel.reveal();
      return this.weighing.request();
    }
    const page = (this.page = new Page('protect', 'Protect Sessions', (event) => {
      this.handle(event).catch((error: unknown) => notifyError(this.services, error));
    }));
    const follow = (): void => {
      page.update('progress', progressHtml(this.net));
      if (!this.net.progress) this.weighing.request();
    };
    this.following = vscode.Disposable.from(
      this.net.onDidChange(follow),
      page.panel.onDidChangeViewState(follow),
    );
    page.show(`<header><h1>Protect sessions</h1>${progressHtml(this.net)}</header>
      <main id="stakes">${paragraphs(['Looking…'])}</main>`);
  }

  private async handle({ action, value }: PageEvent): Promise<void> {
    const which = SAFETY_NETS.find((each) => each === value);
    if (action === 'closed') {
      this.following?.dispose();
      this.page = undefined;
    } else if (action === 'choose' && which) await this.net.choose(which);
    else if (action === 'pause') await this.net.pause();
    else if (action === 'continue') await this.net.restart();
    else if (action === 'limit')
      await vscode.commands.executeCommand(
        'workbench.action.openSettings',
        'sessionRegistry.safetyNetLimitMB',
      );
    else if (action === 'stopSweep' || action === 'restoreSweep') {
      const request = { agent: String(value), stop: action === 'stopSweep' };
      await withControls((controls) => this.services.registry.changeSweep(request, controls));
      this.services.model.invalidate();
    }
    this.weighing.request();
  }

  private async draw(): Promise<void> {
    if (!this.page?.panel.visible) return;
    const stakes = await this.services.registry.stakes();
    this.page?.update('stakes', stakesHtml(stakes));
    this.page?.update('progress', progressHtml(this.net));
  }
}
