import type { Session } from '../../model/result';

// Apart from the catalog, which the editor's own thread should not have to load.

export function fold(text: string): string {
  return text.normalize().toLowerCase();
}

export function mentions({ title, cwd, sessionId }: Session, query: string): boolean {
  return fold(`${title}\n${cwd ?? ''}\n${sessionId}`).includes(fold(query));
}
