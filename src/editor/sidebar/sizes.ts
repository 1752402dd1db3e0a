import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { RegistryApi } from '../../core/api';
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

/** What is known of one copy of a session. */
interface Measure extends Pick<Session, 'agent' | 'location'> {
  bytes?: number;
  /** How it was listed when it was last measured. */
  listed?: Pick<Session, 'updatedAt' | 'bytes' | 'activity'>;
}

/** The whole sizes of live sessions. They are measured after their rows are drawn, and after each change. */
export class Sizes implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** By session id. Making a key of the agent, id and place at each redraw would block the editor. */
  private readonly measures = new Map<string, Measure[]>();
  private readonly requests: (readonly Session[])[] = [];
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
    this.requests.push(sessions);
    this.measuring.request();
  }

  /** Takes the sizes that another operation has just measured, so that every screen agrees. */
  adopt(sessions: readonly Session[]): void {
    const differing = sessions.filter(
      (session) =>
        session.totalBytes !== undefined && session.totalBytes !== this.measureOf(session).bytes,
    );
    for (const session of differing) this.measureOf(session).bytes = session.bytes;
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
      const { updatedAt, bytes, activity } = session;
      const measure = this.measureOf(session);
      measure.listed = { updatedAt, bytes, activity };
      measure.bytes = sizes[index] ?? measure.bytes;
    }
    await setImmediate();
    this.changed.fire();
  }

  /** A side file can change with no sign in the listing. */
  distrust(): void {
    for (const copies of this.measures.values()) for (const each of copies) each.listed = undefined;
  }

  applyTo<S extends Session>(session: S): S {
    const bytes = session.state === 'live' ? this.known(session)?.bytes : undefined;
    return bytes === undefined ? session : { ...session, bytes, totalBytes: bytes };
  }

  dispose(): void {
    this.measuring.dispose();
    this.changed.dispose();
  }

  private known({ sessionId, agent, location }: Session): Measure | undefined {
    return this.measures
      .get(sessionId)
      ?.find((each) => each.agent === agent && each.location === location);
  }

  private measureOf(session: Session): Measure {
    const known = this.known(session);
    if (known) return known;
    const { sessionId, agent, location } = session;
    const measure = { agent, location };
    this.measures.set(sessionId, [...(this.measures.get(sessionId) ?? []), measure]);
    return measure;
  }

  private async measureWanted(): Promise<void> {
    const wanted = new Map<Measure, Session>();
    for (const session of this.requests.splice(0).flat()) {
      if (wholeSizeOf(session) !== undefined) continue;
      const measure = this.measureOf(session);
      if (!isCurrent(measure, session)) wanted.set(measure, session);
    }
    if (wanted.size === 0) return;
    const began = performance.now();
    await this.measure([...wanted.values()]);
    await sleep(Math.min(LONGEST_REST_MS, REST_PER_WORK * (performance.now() - began)));
  }
}

function isCurrent({ listed }: Measure, { updatedAt, bytes, activity }: Session): boolean {
  return listed?.updatedAt === updatedAt && listed.bytes === bytes && listed.activity === activity;
}
