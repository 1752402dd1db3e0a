import path from 'node:path';
import { sha256 } from '../../system/files';
import type { FootprintFinder } from '../kit/description';
import { ownFile } from '../kit/footprints';
import { namesSeenIn } from '../opencode/folders';
import { stateFolderOf, type OpenCodeStore } from '../opencode/places';
import type { OpenCodeSession } from '../opencode/session';

/** Beside the state folder. It has a folder for each session, named by the SHA-256 of the id. */
export function policiesOf(store: OpenCodeStore): string {
  return path.join(path.dirname(stateFolderOf(store)), 'kilo-sandbox-policy');
}

/** Adds to each footprint what says whether the session's commands run in a sandbox. */
export async function withPolicies(
  store: OpenCodeStore,
  footprintOf: FootprintFinder<OpenCodeSession>,
): Promise<FootprintFinder<OpenCodeSession>> {
  const folder = policiesOf(store);
  const present = new Set(await namesSeenIn(folder));
  return async (session) => {
    const footprint = await footprintOf(session);
    const policies = [session.sessionId, ...(footprint.subagents ?? [])]
      .map((id) => sha256(id))
      .filter((name) => present.has(name))
      .map((name) => ownFile(path.join(folder, name)));
    return { ...footprint, parts: [...footprint.parts, ...policies] };
  };
}
