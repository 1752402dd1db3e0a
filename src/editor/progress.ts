import * as vscode from 'vscode';
import type { Controls, Progress } from '../core/controls';
import { actOnChat } from './own-chats';
import { confirmWithModal } from './modal';

const QUIET_MS = 400;

/** Runs a change with modals for its questions and, once it takes a while, a cancellable progress. */
export async function withControls<T>(work: (controls: Controls) => Promise<T>): Promise<T> {
  const cancellation = new AbortController();
  const indicator = new Indicator(() => cancellation.abort());
  indicator.showSoon();
  try {
    return await work({
      signal: cancellation.signal,
      progress: (progress) => indicator.report(progress),
      editor: (action, resource) => {
        indicator.hide();
        return actOnChat(action, resource);
      },
      confirm: async (question, signal) => {
        indicator.hide();
        return confirmWithModal(question, signal).finally(() => indicator.showSoon());
      },
    });
  } finally {
    indicator.hide();
  }
}

class Indicator {
  private timer?: NodeJS.Timeout;
  private close?: () => void;
  private bar?: vscode.Progress<{ message: string; increment?: number }>;
  private latest: Progress = { message: 'Working', done: 0, total: 0 };
  private shownPercent = 0;

  constructor(private readonly onCancel: () => void) {}

  showSoon(): void {
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: 'Session Registry',
      cancellable: true,
    };
    this.timer = setTimeout(() => {
      void vscode.window.withProgress(options, (bar, token) => {
        token.onCancellationRequested(this.onCancel);
        this.bar = bar;
        this.report(this.latest);
        return new Promise<void>((resolve) => (this.close = resolve));
      });
    }, QUIET_MS);
  }

  report(progress: Progress): void {
    this.latest = progress;
    if (!this.bar) return;
    const { message, done, total } = progress;
    if (total < 2) return this.bar.report({ message: `${message}…` });
    const increment = Math.max(0, (100 * done) / total - this.shownPercent);
    this.shownPercent += increment;
    this.bar.report({ message: `${message} ${done} of ${total}…`, increment });
  }

  hide(): void {
    clearTimeout(this.timer);
    this.close?.();
    this.bar = undefined;
    this.shownPercent = 0;
  }
}
