import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { copyKey } from '../../core/catalog/entry';
import type { RegistryApi } from '../../core/registry';
import { GONE_LABEL, type Session } from '../../model/result';
import { sum } from '../../system/collections';
import { messageOf } from '../../system/errors';
import { countOf, formatBytes } from '../../system/text';
import { Throttle } from '../../system/throttle';

const FIRST_PAINT_MS = 150;
/** A running agent changes its session all the time, so measuring rests for longer than it works. */
const REST_PER_WORK = 3;
const LONGEST_REST_MS = 3000;

/** All of a session's files, if they have been measured. A listing gives only a live one's transcript. */
export function wholeSizeOf({ totalBytes, bytes, state, labels }: Session): number | undefined {
  return totalBytes ?? (state === 'tombstoned' || labels?.includes(GONE_LABEL) ? bytes : undefined);
}

export function bytesOf(sessions: readonly Session[]): number {
  return sum(sessions.map(({ bytes }) => bytes));
}

export function totalOf(sessions: readonly Session[]): string {
  const count = countOf(sessions.length, 'session');
  const unmeasured = sessions.filter((session) => wholeSizeOf(session) === undefined).length;
  if (unmeasured > 0 && unmeasured === sessions.length) return count;
  return `${count} · ${unmeasured > 0 ? '≥ ' : ''}${formatBytes(bytesOf(sessions))}`;
}

/** The whole sizes of live sessions. They are measured after their rows are drawn, and after each change. */
export class Sizes implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly bytes = new Map<string, number>();
  /** How each session was listed when it was last measured. */
  private readonly versions = new Map<string, string>();
  private readonly wanted = new Map<string, Session>();
  private readonly measuring: Throttle;

  constructor(
    private readonly registry: RegistryApi,
    log: vscode.LogOutputChannel,
  ) {
    this.measuring = new Throttle(
      () => this.measureWanted(),
      FIRST_PAINT_MS,
      (error) => log.warn(`Sessions could not be measured: ${messageOf(error)}`),
    );
  }

  /** Takes sessions as a listing gave them. Until a changed one is measured, it keeps its last size. */
  request(sessions: readonly Session[]): void {
    for (const session of sessions) {
      if (wholeSizeOf(session) !== undefined) continue;
      const key = copyKey(session);
      if (this.versions.get(key) !== versionOf(session)) this.wanted.set(key, session);
    }
    if (this.wanted.size > 0) this.measuring.request();
  }

  /** Takes the sizes that another operation has just measured, so that every screen agrees. */
  adopt(sessions: readonly Session[]): void {
    const differing = sessions.filter(
      (session) =>
        session.totalBytes !== undefined && session.totalBytes !== this.bytes.get(copyKey(session)),
    );
    for (const session of differing) this.bytes.set(copyKey(session), session.bytes);
    if (differing.length > 0) this.changed.fire();
  }

  /** Waits for the sizes, for a page that is drawn only once. */
  async measure(sessions: readonly Session[]): Promise<void> {
    const copies = sessions.map(({ agent, sessionId, location }) => ({
      agent,
      sessionId,
      location,
    }));
    const sizes = await this.registry.measure(copies);
    for (const [index, session] of sessions.entries()) {
      const [key, bytes] = [copyKey(session), sizes[index]];
      this.versions.set(key, versionOf(session));
      if (typeof bytes === 'number') this.bytes.set(key, bytes);
    }
    await setImmediate();
    this.changed.fire();
  }

  /** A side file can change with no sign in the listing. */
  distrust(): void {
    this.versions.clear();
  }

  applyTo<S extends Session>(session: S): S {
    const bytes =
      session.state === 'live' && this.bytes.size > 0
        ? this.bytes.get(copyKey(session))
        : undefined;
    return bytes === undefined ? session : { ...session, bytes, totalBytes: bytes };
  }

  dispose(): void {
    this.measuring.dispose();
    this.changed.dispose();
  }

  private async measureWanted(): Promise<void> {
    const sessions = [...this.wanted].flatMap(([key, session]) =>
      this.versions.get(key) === versionOf(session) ? [] : session,
    );
    this.wanted.clear();
    if (sessions.length === 0) return;
    const began = performance.now();
    await this.measure(sessions);
    await sleep(Math.min(LONGEST_REST_MS, REST_PER_WORK * (performance.now() - began)));
  }
}

function versionOf({ updatedAt, bytes, activity }: Session): string {
  return `${updatedAt} ${bytes} ${activity}`;
}
