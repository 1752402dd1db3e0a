import type { Controls } from '../core/controls';
import { isDone } from '../core/outcomes';
import type { Outcome, Result } from '../model/result';
import { announce, type ChangeRequest, type FollowUps } from './announce';
import { notify, type Actions } from './notifications';
import { withControls } from './progress';
import { refOf, type Shown } from './refs';
import type { Services } from './services';
import { setting } from './settings';

export interface DeleteOptions {
  /** Erases them for good. Those that are in the Trash already go with them, under one question. */
  purge?: boolean;
  /** They were chosen as a whole, such as by their project, and not one by one. */
  asGroup?: boolean;
  /** What the notification offers besides Undo. */
  offers?: Actions;
}

/** The editor's side of each change: it asks, shows progress, refreshes the views and reports. */
export class Changes implements FollowUps {
  constructor(private readonly services: Services) {}

  delete(
    sessions: readonly Shown[],
    { purge = false, asGroup = false, offers }: DeleteOptions = {},
  ): Promise<Result> {
    // These only let the core ask about a session in use; the modal decides.
    const options = { force: true, stopActivity: true, confirmDelete: setting('confirmDelete') };
    const refs = sessions.map(refOf);
    const request = { select: asGroup ? { group: refs } : refs, purge, ...options };
    const change = (controls: Controls): Promise<Result> =>
      this.services.registry.delete(request, controls);
    return this.run(change, { asked: sessions, isPurge: purge, offers });
  }

  restore(sessions: readonly Shown[]): Promise<Result> {
    const refs = sessions.map(refOf);
    return this.run((controls) => this.services.registry.restore(refs, controls), {
      asked: sessions,
    });
  }

  purge(sessions: readonly Shown[]): Promise<Result> {
    const request = { select: sessions.map(refOf) };
    const change = (controls: Controls): Promise<Result> =>
      this.services.registry.purge(request, controls);
    return this.run(change, { asked: sessions, isPurge: true });
  }

  async emptyTrash(): Promise<Result> {
    const { registry, model } = this.services;
    const result = await this.run((controls) => registry.purge({ select: {} }, controls), {
      asked: await model.trashed(),
      isPurge: true,
    });
    if (result.previewCount + result.outcomes.length === 0)
      notify(this.services, 'Information', 'The Trash is empty.');
    return result;
  }

  async retryCleanups(): Promise<void> {
    const { pendingCleanups } = await withControls(() => this.services.registry.doctor());
    await this.services.model.refresh();
    const [first] = pendingCleanups;
    if (first) notify(this.services, 'Warning', `Still pending: ${first.reason}`);
    else notify(this.services, 'Information', 'All cleanups are finished.');
  }

  async undo(deleted: readonly Shown[]): Promise<void> {
    await this.restore(deleted.filter(({ deletionId }) => deletionId));
  }

  async displace(conflicts: Outcome[]): Promise<void> {
    const newcomers = conflicts.map(({ sessionId, agent, title, blockedBy }) => ({
      sessionId,
      agent,
      title,
      location: blockedBy,
    }));
    const cleared = (await this.delete(newcomers)).outcomes
      .filter(isDone)
      .map(({ sessionId }) => sessionId);
    await this.undo(conflicts.filter(({ sessionId }) => cleared.includes(sessionId)));
  }

  /** Makes any change with the editor's questions and progress, and reports what it refused. */
  async run(
    change: (controls: Controls) => Promise<Result>,
    request: ChangeRequest,
  ): Promise<Result> {
    const result = await this.services.model.follow(() => withControls(change));
    await announce(this.services, result, request, this);
    return result;
  }
}
