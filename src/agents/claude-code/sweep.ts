import path from 'node:path';
import type { SettingChange } from '../../model/agent';
import type { StoredSession } from '../../model/session';
import { readJson } from '../../system/files';
import { textAt, timeAt } from '../../system/json';
import { known } from '../../system/look';
import { settingAt } from '../../system/settings';
import { DAY_MS } from '../../system/time';
import type { Store } from '../kit/description';
import type { TranscriptFacts } from './transcript';

const DEFAULT_SWEEP_DAYS = 30;

type Swept = { modifiedAt: number; facts: TranscriptFacts };

/** Claude Desktop writes it beside a transcript whose sidebar entry was deleted or archived. */
export function releaseMarkerOf(transcript: string): string {
  return transcript.replace(/\.jsonl$/, '.desktop-released.json');
}

/** It has no value for never, and some releases take 0 to mean that nothing is saved. */
export function sweepStopOf({ folder }: Store): SettingChange {
  return { path: path.join(folder, 'settings.json'), keys: ['cleanupPeriodDays'], value: 36_500 };
}

/**
 * Builds a function that says when Claude Code removes a session. `releasedAt` is for one of Claude
 * Desktop's that has a release marker. A project's own setting is not read.
 */
export function sweepFinder({
  folder,
}: Store): (session: Swept, releasedAt?: number) => StoredSession['sweep'] {
  const periodOf = (setting: string): number | undefined => {
    const days = settingAt(path.join(folder, 'settings.json'), setting);
    return typeof days === 'number' && days >= 1 ? days * DAY_MS : undefined;
  };
  const usual = periodOf('cleanupPeriodDays') ?? DEFAULT_SWEEP_DAYS * DAY_MS;
  const desktops = periodOf('desktopSessionCleanupPeriodDays');

  return ({ modifiedAt, facts }, releasedAt) => {
    const periodMs = facts.desktop ? Math.max(usual, desktops ?? Infinity) : usual;
    const at = modifiedAt + periodMs;
    if (releasedAt === undefined) return periodMs === Infinity ? undefined : { at, periodMs };
    const released = Math.max(modifiedAt, releasedAt) + usual;
    return { at: Math.min(at, released), periodMs: usual };
  };
}

/** 0 unless its marker says so, since a date that is too early loses nobody a session. */
export async function archivedAt(transcript: string): Promise<number> {
  const marker = await known(() => readJson(releaseMarkerOf(transcript)));
  if (marker.is !== 'yes' || textAt(marker.value, 'reason') !== 'archive') return 0;
  return timeAt(marker.value, 'releasedAt') ?? 0;
}
