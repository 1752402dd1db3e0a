import type { Session } from '../../model/result';

export function exportName(
  { agent, sessionId }: Session,
  format: 'markdown' | 'json',
  copy = 1,
): string {
  const stem = `${agent}-${sessionId}`.replace(/[^\w-]/g, '_').slice(0, 200);
  return `${stem}${copy > 1 ? `-${copy}` : ''}.${format === 'json' ? 'json' : 'md'}`;
}
