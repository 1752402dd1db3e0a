import type { SessionRef } from '../core/catalog/select';
import type { Controls } from '../core/controls';
import type { DeleteRequest } from '../core/delete/request';
import { isDone, type Subject } from '../core/outcomes';
import type { Outcome, Result, Session } from '../model/result';
import { announce, notify, type FollowUps } from './notifications';
import { withControls } from './progress';
import type { Services } from './services';
import { setting } from './settings';

/** Names exactly the copy that a row shows. */
export function refOf({ sessionId, deletionId, agent, location }: Session): SessionRef {
  return deletionId ? { id: deletionId } : { id: sessionId, agent, location };
}

function deletionsOf(outcomes: readonly Subject[]): SessionRef[] {
  return outcomes.flatMap(({ deletionId }) => (deletionId ? { id: deletionId } : []));
}

/** The editor's side of each change: it asks, shows progress, refreshes the views and reports. */
export class Changes implements FollowUps {
  constructor(private readonly services: Services) {}

  delete(select: DeleteRequest['select'], { purge = false } = {}): Promise<Result> {
    // These only let the core ask about a session in use; the modal decides.
    const options = { force: true, stopActivity: true, confirmDelete: setting('confirmDelete') };
    const request = { select, purge, ...options };
    return this.run((controls) => this.services.registry.delete(request, controls));
  }

  restore(refs: SessionRef[]): Promise<Result> {
    return this.run((controls) => this.services.registry.restore(refs, controls));
  }

  purge(select: SessionRef[]): Promise<Result> {
    return this.run((controls) => this.services.registry.purge({ select }, controls));
  }

  async emptyTrash(): Promise<Result> {
    const result = await this.run((controls) =>
      this.services.registry.purge({ select: {} }, controls),
    );
    if (result.previewCount === 0) notify(this.services, 'Information', 'The Trash is empty.');
    return result;
  }

  async retryCleanups(): Promise<void> {
    const { pendingCleanups } = await withControls(() => this.services.registry.doctor());
    await this.services.model.refresh();
    const [first] = pendingCleanups;
    if (first) notify(this.services, 'Warning', `Still pending: ${first.reason}`);
    else notify(this.services, 'Information', 'All cleanups are finished.');
  }

  async deleteWithForks(refused: Outcome[]): Promise<void> {
    const ids = refused.flatMap(({ sessionId, agent, dependents = [] }) =>
      [sessionId, ...dependents].map((id) => ({ id, agent })),
    );
    await this.delete(ids);
  }

  async undo(deleted: readonly Subject[]): Promise<void> {
    await this.restore(deletionsOf(deleted));
  }

  async displace(conflicts: Outcome[]): Promise<void> {
    const newcomers = conflicts.map(({ sessionId, agent, blockedBy }) => ({
      id: sessionId,
      agent,
      location: blockedBy,
    }));
    const cleared = (await this.delete(newcomers)).outcomes
      .filter(isDone)
      .map(({ sessionId }) => sessionId);
    await this.restore(
      deletionsOf(conflicts.filter(({ sessionId }) => cleared.includes(sessionId))),
    );
  }

  private async run(change: (controls: Controls) => Promise<Result>): Promise<Result> {
    const result = await this.services.model.follow(() => withControls(change));
    announce(this.services, result, this);
    return result;
  }
}
