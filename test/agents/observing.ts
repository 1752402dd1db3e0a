import assert from 'node:assert/strict';
import type { Session } from '../fixtures/dsh';
import type { TestHome } from '../support/home';
import { eventually } from '../support/wait';

/** Waits until the newest session with such a title has this activity, and returns its id. */
export const becomes = (home: TestHome, activity: string, title = /^/) =>
  eventually(async () => {
    const sessions: Session[] = (await home.json('list')).sessions;
    const session = sessions.find((each) => title.test(each.title));
    assert.equal(session?.activity, activity);
    return session!.sessionId;
  }, 90_000);
