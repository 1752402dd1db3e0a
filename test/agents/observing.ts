import assert from 'node:assert/strict';
import type { Session } from '../../src/model/result';
import type { TestHome } from '../support/home';
import { eventually } from '../support/wait';

/** Waits until the newest session with such a title has this activity, and returns its id. */
export const becomes = (home: TestHome, activity: string, title = /^/) =>
  eventually(async () => {
    const sessions: Session[] = (await home.json('list')).sessions;
    const session = sessions.find((each) => title.test(each.title));
    assert.equal(session?.activity, activity);
    return session!.sessionId;
  }, 120_000);

/** The first outcome of a command whose questions are answered with yes. */
export const outcomeOf = async (home: TestHome, ...args: string[]) =>
  (await home.json(...args, '--yes')).outcomes[0];

/** The first outcome of a command, as its code or, without one, its name. */
export const verdict = async (home: TestHome, ...args: string[]) => {
  const [outcome] = (await home.json(...args)).outcomes;
  return outcome.code ?? outcome.outcome;
};
