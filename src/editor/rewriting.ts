import * as vscode from 'vscode';
import { problemWithValue } from '../core/secrets/own-values';
import { withTitles } from '../core/wording';
import type { Result } from '../model/result';
import { sum } from '../system/collections';
import { countOf, formatBytes } from '../system/text';
import { Changes } from './changes';
import { notify, subjectOf } from './notifications';
import { showKeysToRotate } from './pages/rotate';
import { refOf, type Shown } from './refs';
import type { Services } from './services';

/** It is typed unseen, and kept only in memory. */
export async function askForValue(): Promise<string | undefined> {
  const value = await vscode.window.showInputBox({
    prompt: 'A secret of your own to look for. It is not stored.',
    password: true,
    ignoreFocusOut: true,
    validateInput(text) {
      const problem = problemWithValue(text.trim());
      return problem && `This is refused: ${problem}.`;
    },
  });
  return value?.trim();
}

/** Redacts the recognised secrets, and these `values`. */
export async function redact(
  services: Services,
  sessions: readonly Shown[],
  values: string[] = [],
): Promise<Result> {
  const request = { select: sessions.map(refOf), values, alsoRecognised: true };
  const enterValue = async (): Promise<unknown> => {
    const value = await askForValue();
    return value && redact(services, sessions, [value]);
  };
  const result = await new Changes(services).run(
    (controls) => services.registry.redact(request, controls),
    {
      asked: sessions,
      ifNothingToChange: { 'Enter a Value…': enterValue },
    },
  );
  const redacted = result.outcomes.filter(({ outcome }) => outcome === 'redacted');
  if (redacted.length === 0) return result;
  const listed = await services.registry.list({ state: 'all' });
  const titles = new Map(listed.sessions.map(({ sessionId, title }) => [sessionId, title]));
  showKeysToRotate(services, {
    done: `Redacted ${subjectOf(redacted)} in ${countOf(sum(redacted.map(({ places = 0 }) => places)), 'place')}.`,
    secrets: redacted.flatMap(({ secrets = [] }) => secrets),
    places: redacted
      .flatMap(({ remaining = [] }) => remaining)
      .map(({ path, why }) => ({ path, why: withTitles(why, (id) => titles.get(id)) })),
    warnings: result.warnings ?? [],
  });
  return result;
}

export async function shrink(
  services: Services,
  sessions: readonly (Shown & { location: string })[],
): Promise<Result> {
  const changes = new Changes(services);
  const request = { select: sessions.map(refOf) };
  const result = await changes.run((controls) => services.registry.shrink(request, controls), {
    asked: sessions,
  });
  const shrunk = result.outcomes.filter(({ outcome }) => outcome === 'shrunk');
  if (shrunk.length === 0) return result;
  const saved = formatBytes(sum(shrunk.map(({ savedBytes = 0 }) => savedBytes)));
  const inTheWay = shrunk.map((each) => ({
    ...each,
    blockedBy: sessions.find(({ sessionId }) => sessionId === each.sessionId)?.location,
  }));
  notify(
    services,
    'Information',
    `Shrank ${subjectOf(shrunk)} by ${saved}. The original is in the Trash view.`,
    {
      Undo: () => changes.displace(inTheWay),
      'Purge the Original…': () => changes.purge(shrunk),
    },
  );
  return result;
}
