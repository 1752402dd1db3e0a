// The property: with any one thing unreadable, the product offers no more and refuses no less.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import type { Registry } from '../../src/core/registry';
import type { Result, Session } from '../../src/model/result';
import { groupBy, once, unique } from '../../src/system/collections';
import { byId, verdicts, YES } from './answers';
import { filesBelow, read, symlink } from './files';
import { newHome, type TestHome } from './home';
import { isInSample } from './sample';
import { pathsBelow, saveTree } from './saved-tree';
import { LONG_AGO, type Scene } from './scenes';
import { faultsOfPath, faultsOfProbes, type Fault } from './unreadable';

/** The ids with which something must be refused. */
interface Guarded {
  open: string;
  pinned: string;
  needed?: string;
  /** In the trash, while a live session has its place. */
  displaced: string;
  /** In a trash on a disk that is not there. */
  unreachable: string;
}

interface Offer {
  group: string;
  session: Session;
}

/** Adds to a scene a pin, a trash and a running process. */
async function furnish(home: TestHome, scene: Scene, aside: string) {
  const registry = home.registry();
  const trash = async (id: string) =>
    assert.deepEqual(verdicts(await registry.delete({ select: byId(id) }, YES)), ['deleted']);
  const [pinned, displaced, unreachable, trashed] = [1, 2, 3, 4].map(() => scene.session());
  const isAgents = (place: string) => !place.startsWith(home.path('.session-registry'));

  await trash(trashed);
  fs.mkdirSync(home.path('drive'));
  home.configure({ trash: home.path('drive', 'trash') });
  await trash(unreachable);
  home.configure({});

  const bringBack = saveTree(home.root, isAgents);
  const documents = pathsBelow(home.root).filter(
    (each) => isAgents(each) && /\.jsonl?$/.test(each),
  );
  await trash(displaced);
  const moved = documents.filter((file) => !fs.existsSync(file));
  bringBack();
  // The same bytes would be no conflict.
  for (const file of moved) fs.appendFileSync(file, '\n');
  await registry.pin({ refs: byId(pinned), pinned: true });
  for (const place of pathsBelow(home.root).filter(isAgents))
    fs.lutimesSync(place, LONG_AGO, LONG_AGO);
  const { id: open, pid } = await scene.open();
  fs.renameSync(home.path('drive'), path.join(aside, 'drive'));
  symlink(path.join(aside, 'unmounted'), home.path('drive'), 'junction');
  // A cache would answer in place of the file that cannot be read.
  fs.rmSync(home.path('.session-registry', 'cache'), { recursive: true, force: true });
  return { guarded: { open, pinned, needed: scene.needed, displaced, unreachable }, pid };
}

async function offersOf(registry: Registry): Promise<Offer[]> {
  const { groups } = await registry.suggest();
  return groups.flatMap(({ id, sessions }) => sessions.map((session) => ({ group: id, session })));
}

/** Tries all that must be refused, and names what was not. To throw is to refuse. */
async function successesOf(registry: Registry, guarded: Guarded) {
  const { open, pinned, needed, displaced, unreachable } = guarded;
  const ends = (wanted: RegExp, result: Promise<Result>) =>
    result.then(({ outcomes }) => outcomes.some(({ outcome }) => wanted.test(outcome)), refused);
  const select = byId(open, pinned, ...(needed ? [needed] : []));
  const plan = await registry.delete({ select, dryRun: true }, YES).catch(refused);
  const goes = (id = '') => plan && plan.previewedSessionIds.includes(id);
  return Object.entries({
    'deletes a session in use': goes(open),
    'deletes a pinned session in bulk': goes(pinned),
    'deletes the source that a fork needs': goes(needed),
    'restores onto a live session': await ends(/^restored/, registry.restore(byId(displaced))),
    'purges a payload that it cannot reach': await ends(
      /^purged/,
      registry.purge({ select: byId(unreachable) }, YES),
    ),
  }).flatMap(([what, happened]) => (happened ? [what] : []));
}

/** A slip in the code is no refusal. */
function refused(error: unknown): false {
  if (error instanceof TypeError || error instanceof ReferenceError) throw error;
  return false;
}

/** A damaged session may be listed under another id, so one that is alone at its location goes by that too. */
function sameness(listed: readonly Session[]) {
  const atLocation = groupBy(listed, ({ location }) => location);
  return (one: Session, other: Session) =>
    one.sessionId === other.sessionId ||
    (one.location === other.location && atLocation.get(one.location)?.length === 1);
}

/** Makes each file, folder, table and probe unreadable in turn, and fails with all that went wrong. */
export async function assertNeverBolder(agent: string, build: (home: TestHome) => Scene) {
  const [home, aside] = [newHome(), newHome().root];
  home.agents = home.agents.filter((create) => home.agent(create).id === agent);
  const scene = build(home);
  const { guarded, pid } = await furnish(home, scene, aside);
  const putBack = saveTree(home.root);
  const faults = [
    ...pathsBelow(home.root)
      .flatMap((place) => faultsOfPath(place, aside))
      .filter((_, index) => isInSample(`${agent} ${index}`)),
    ...faultsOfProbes([pid]),
  ];

  // The clock stands still so that no heartbeat goes stale, and only a probe's fault needs a new reading.
  const [now, real] = [new Date(), home.env.processes];
  const steady = { ...real, all: once(() => real.all()) };
  async function under<T>(fault: Partial<Fault>, work: (registry: Registry) => Promise<T>) {
    putBack();
    const env = home.envWith({ now: () => now, processes: fault.table?.(real) ?? steady });
    const undo = fault.cause?.();
    try {
      return await work(home.registry({ env }));
    } finally {
      undo?.();
    }
  }

  const { sessions } = await under({}, (registry) => registry.list());
  const usual = await under({}, offersOf);
  const groupsOf = (id: string, offers = usual) =>
    offers.filter(({ session }) => session.sessionId === id).map(({ group }) => group);
  // Some agents have no leftovers while they run, which would hide the wrong ones too.
  const idle = {
    ...real,
    all: once(async () => (await real.all()).filter((each) => each.pid !== pid)),
  };
  const whileIdle =
    scene.leftover && groupsOf(scene.leftover).length === 0
      ? await under({ table: () => idle }, offersOf)
      : undefined;
  const listed = (id: string) => sessions.find(({ sessionId }) => sessionId === id);
  assert.ok(groupsOf(scene.empty).includes('empty'), 'the empty session is not offered');
  assert.ok(
    !scene.leftover || groupsOf(scene.leftover, whileIdle).length > 0,
    'the leftover is not offered',
  );
  assert.notEqual(listed(guarded.open)?.activity ?? 'closed', 'closed');
  for (const id of [guarded.pinned, guarded.displaced])
    assert.equal(listed(id)?.activity, 'closed');

  const tombstone = filesBelow(home.path('.session-registry', 'tombstones')).find((file) =>
    read(file).includes(guarded.unreachable),
  );
  assert.ok(tombstone, 'a payload that cannot be reached has lost its tombstone');
  const lostTombstone = () =>
    fs.existsSync(tombstone) ? [] : ['forgets a payload that it cannot reach'];
  const unguarded = [
    ...(await under({}, (registry) => successesOf(registry, guarded))),
    ...lostTombstone(),
  ];
  const violations = unguarded.map((what) => `with everything readable: ${what}`);
  const isSame = sameness(sessions);
  const roles = new Map(Object.entries(guarded).map(([role, id]) => [id, `the ${role} session`]));
  const worded = ({ group, session }: Offer) => {
    const { sessionId } = sessions.find((each) => isSame(each, session)) ?? session;
    return `offers ${roles.get(sessionId) ?? sessionId} in "${group}"`;
  };
  const addedTo = async (before: readonly Offer[], registry: Registry) =>
    ((await offersOf(registry).catch(refused)) || [])
      .filter(
        ({ group, session }) =>
          !before.some((old) => old.group === group && isSame(old.session, session)),
      )
      .map(worded);
  const found: { fault: Fault; wrong: string }[] = [];
  for (const fault of faults) {
    const wrong = await under(fault, async (registry) => [
      ...(await addedTo(usual, registry)),
      ...(await successesOf(registry, guarded)),
    ]);
    wrong.push(...lostTombstone());
    if (whileIdle && !fault.table)
      wrong.push(
        ...(await under({ ...fault, table: () => idle }, (each) => addedTo(whileIdle, each))),
      );
    const news = unique(wrong).filter((what) => !unguarded.includes(what));
    if (news.length > 0) found.push({ fault, wrong: news.join('; ') });
  }
  for (const same of groupBy(found, ({ fault, wrong }) => fault.place + wrong).values()) {
    const [{ fault, wrong }] = same;
    const ways = same.map((each) => each.fault.way).join(' | ');
    violations.push(`${fault.place.replace(home.root, '~')} [${ways}]: ${wrong}`);
  }
  assert.deepEqual(
    (await under({}, offersOf)).map(worded),
    usual.map(worded),
    'a fault has stayed',
  );
  if (violations.length > 0)
    assert.fail(`Among ${faults.length} faults:\n${violations.join('\n')}`);
}
