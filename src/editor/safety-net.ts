import * as vscode from 'vscode';
import type { SafetyNet as Which } from '../core/config-keys';
import type { Progress } from '../core/controls';
import { PROTECTING_PACE } from '../core/protect/pace';
import { describeLosses, describeRisk } from '../core/wording';
import { messageOf } from '../system/errors';
import { repeat } from '../system/repeat';
import { Changes } from './changes';
import { notify } from './notifications';
import type { Services } from './services';
import { changeSetting } from './settings';

const OFFERED = 'protectionOffered';
const SHORTFALL_TOLD = 'shortfallTold';
/** Shorter passes show nothing. */
const QUIET_MS = 1500;
const OPEN_PAGE = {
  'Protect Sessions…': () => vscode.commands.executeCommand('sessionRegistry.protectSessions'),
};

/** Keeps the safety copies up to date in the background, and says what they have saved. */
export class SafetyNet implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  /** A long pass has got further, or a pass has changed something. */
  readonly onDidChange = this.changed.event;
  /** Set while a long pass runs. */
  progress?: Progress;
  /** Until it is continued, or the window is opened again. */
  isPaused = false;
  private pass?: { stop: AbortController; done: Promise<void> };
  private status?: vscode.StatusBarItem;
  private readonly ended = new AbortController();
  private readonly following: vscode.Disposable;
  private readonly told = new Set<string | undefined>();
  private logged: string[] = [];

  constructor(private readonly services: Services) {
    void repeat(() => this.pass?.done ?? this.update(), PROTECTING_PACE, this.ended.signal);
    const look = (): void => {
      // Each of these is said once, so not in a window that nobody is looking at.
      if (!vscode.window.state.focused) return;
      this.offerOnce();
      this.tellNews().catch((error: unknown) => services.log.warn(messageOf(error)));
    };
    this.following = vscode.Disposable.from(
      services.model.onDidSettle(look),
      vscode.window.onDidChangeWindowState(look),
    );
  }

  async choose(which: Which): Promise<void> {
    // The file first: the editor's setting may say so already, and would then not be copied there.
    await this.services.registry.configure({ key: 'safetyNet', value: which });
    await changeSetting('safetyNet', which);
    await this.restart();
  }

  /** Begins a pass with the settings as they now are. */
  async restart(): Promise<void> {
    await this.pause();
    this.isPaused = false;
    this.changed.fire();
    await this.update();
  }

  async pause(): Promise<void> {
    this.isPaused = true;
    this.pass?.stop.abort();
    await this.pass?.done;
  }

  dispose(): void {
    this.ended.abort();
    this.pass?.stop.abort();
    for (const each of [this.following, this.changed, this.status]) each?.dispose();
  }

  private async update(): Promise<void> {
    if (this.isPaused || this.pass) return;
    const stop = new AbortController();
    const done = this.runPass(stop.signal).finally(() => (this.pass = undefined));
    this.pass = { stop, done };
    await done;
  }

  private async runPass(signal: AbortSignal): Promise<void> {
    const { registry, log } = this.services;
    const began = performance.now();
    const progress = (latest: Progress): void => {
      if (performance.now() - began > QUIET_MS) this.show(latest);
    };
    const result = await registry
      .protect({}, { signal, progress })
      .catch((error: unknown) => ({ warnings: [messageOf(error)] }));
    for (const warning of result.warnings) if (!this.logged.includes(warning)) log.warn(warning);
    this.logged = result.warnings;
    if (this.progress || ('copied' in result && result.copied + result.removed > 0))
      this.show(undefined);
    if ('copied' in result && !signal.aborted) this.tellOfShortfall(result.noRoom);
  }

  private show(progress: Progress | undefined): void {
    this.progress = progress;
    if (progress) {
      this.status ??= vscode.window.createStatusBarItem();
      this.status.text = `$(shield) Safety copies: ${progress.done} of ${progress.total}`;
      this.status.command = 'sessionRegistry.protectSessions';
      this.status.show();
    } else this.status?.hide();
    this.changed.fire();
  }

  private tellOfShortfall(noRoom: string | undefined): void {
    const memory = this.services.extension.globalState;
    if (!vscode.window.state.focused || memory.get(SHORTFALL_TOLD, false) === Boolean(noRoom))
      return;
    void memory.update(SHORTFALL_TOLD, Boolean(noRoom));
    this.changed.fire();
    if (noRoom) notify(this.services, 'Warning', noRoom, OPEN_PAGE);
  }

  private offerOnce(): void {
    const memory = this.services.extension.globalState;
    const atRisk = this.services.model.current?.atRisk ?? [];
    if (atRisk.length === 0 || memory.get(OFFERED)) return;
    void memory.update(OFFERED, true);
    notify(
      this.services,
      'Information',
      atRisk.map((each) => describeRisk(each)).join(' '),
      OPEN_PAGE,
    );
  }

  private async tellNews(): Promise<void> {
    const { model, registry } = this.services;
    const unasked = (model.current?.trashed ?? []).filter(
      ({ trashedBecause, deletionId }) => trashedBecause && !this.told.has(deletionId),
    );
    if (unasked.length === 0) return;
    for (const { deletionId } of unasked) this.told.add(deletionId);
    const news = await registry.claimNews();
    if (news.length === 0) return;
    const vanished = news.filter(({ trashedBecause }) => trashedBecause === 'vanished');
    notify(this.services, 'Information', describeLosses(news).join(' '), {
      'Show the Trash': () => vscode.commands.executeCommand('sessionRegistry.trash.focus'),
      ...(vanished.length > 0 && { Restore: () => new Changes(this.services).restore(vanished) }),
    });
  }
}
