import { unique } from '../../system/collections';
import { readCatalog } from '../catalog';
import type { Context } from '../context';
import { Spared } from '../parts/kind';
import type { Part } from '../parts/schema';
import type { Cleanup } from '../trash/tombstones';

/** Those of the parts that are worktrees which a live session has, or may have, each with its error. */
export async function worktreesInUse(
  context: Context,
  parts: readonly Part[],
  cleanups: readonly Cleanup[],
): Promise<Map<Part, unknown>> {
  const held = new Map<Part, unknown>();
  const worktrees = parts.filter(({ kind }) => kind === 'worktree');
  if (worktrees.length === 0) return held;
  const owners = cleanups.filter((cleanup) =>
    cleanup.parts.some(({ kind }) => kind === 'worktree'),
  );
  const { live, unlisted } = await readCatalog(context, unique(owners.map(({ agent }) => agent)));
  const used = new Set(live.map(({ stored }) => stored.worktree?.path));
  for (const part of worktrees) {
    if (used.has(part.path)) held.set(part, new Spared('A live session uses it too.'));
    else if (unlisted.size > 0)
      held.set(part, new Error(`the sessions of ${[...unlisted].join(' and ')} cannot be listed`));
  }
  return held;
}
