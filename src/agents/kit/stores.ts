import path from 'node:path';
import type { AgentSetup, Setting, Stores } from '../../model/agent';
import type { StoreReport } from '../../model/result';
import { groupBy, memoize, once, unique, uniqueBy } from '../../system/collections';
import { foldersIn } from '../../system/files';
import { known, type Look } from '../../system/look';
import { isBelow, projectKey, realPathOrSame } from '../../system/paths';
import { lookAtPath } from '../../system/presence';
import type { AgentDescription, SessionIn, Store, StoreDescription } from './description';
import { reportOf } from './notes';
import { siblingsOf } from './other-stores';
import { pathVariablesReadBy } from './setting';

/** Finds an agent's stores, each once however many variables, settings and links lead to it. */
export class AgentStores<S extends SessionIn> implements Stores<S> {
  readonly all: [S['store'], ...S['store'][]];
  private readonly description: StoreDescription<S>;
  private readonly unconfigured = memoize((folder: string) => this.open(folder, 'other'));
  private readonly variablesRead = once(() =>
    pathVariablesReadBy(this.setup, (setup) => new AgentStores(this.agent, setup).boundary),
  );
  private roots?: string[];

  constructor(
    private readonly agent: AgentDescription<S>,
    private readonly setup: AgentSetup,
  ) {
    const { id, store } = agent;
    this.description = store;
    const found = [
      ...store.folders(setup.env).map((each, index) => this.open(each, index ? 'other' : 'main')),
      ...(setup.extraRoots[id] ?? []).map((each) => this.open(each, 'configured')),
    ];
    for (const folder of setup.otherStores ?? [])
      if (!found.some((each) => each.folder === folder)) found.push(this.open(folder, 'other'));
    // Most agents have one store, which is nobody's twin.
    const keyOf = (place: string): string =>
      found.length > 1 ? projectKey(realPathOrSame(place)) : place;
    const twins = groupBy(found, (each) => keyOf(store.sessionPlaces(each)[0]));
    this.all = [...twins.values()].map((group) => ({
      ...(group[0] as S['store']),
      twins: uniqueBy(
        group.map(({ folder }) => folder),
        keyOf,
      ),
    })) as typeof this.all;
  }

  get folders(): string[] {
    return this.all.flatMap(({ twins }) => twins);
  }

  get boundary(): string[] {
    return (this.roots ??= unique(this.all.flatMap((store) => this.description.boundary(store))));
  }

  get variables(): Setting['variables'] {
    return this.variablesRead();
  }

  get dsns(): string[] {
    return this.all.flatMap(({ dsn }) => dsn ?? []);
  }

  /** A folder that cannot be read cannot be watched either, and the listing reports it. */
  async watched(): Promise<string[]> {
    const lists = await Promise.all(
      this.all.map((store) => known(() => this.description.watched(store))),
    );
    return unique(lists.flatMap((list) => (list.is === 'yes' ? list.value : [])));
  }

  async scanned(): Promise<string[]> {
    const expand = async (root: string): Promise<string[]> =>
      root.endsWith('*')
        ? (await foldersIn(path.dirname(root))).filter((each) => each.startsWith(root.slice(0, -1)))
        : [root];
    return (await Promise.all(this.boundary.map(expand))).flat();
  }

  async reports(sessions: readonly S[]): Promise<StoreReport[]> {
    const reports: StoreReport[] = [];
    for (const store of this.all) {
      if ((await lookAtStore(this.description, store)).every(({ is }) => is === 'no')) continue;
      const own = sessions.filter((session) => session.store === store);
      reports.push(...((await this.description.report?.(store, own)) ?? reportOf(store)));
    }
    return reports;
  }

  setting(location: string): Setting {
    const { env, extraRoots } = this.setup;
    return {
      store: this.holding(location).folder,
      home: env.home,
      variables: this.variables,
      tmpdir: env.tmpdir,
      extraRoots: extraRoots[this.agent.id] ?? [],
    };
  }

  /** Whether these are all the stores that a setting leads to. */
  isAsIn({ store, variables, tmpdir, extraRoots }: Setting): boolean {
    const { env } = this.setup;
    return (
      tmpdir === env.tmpdir &&
      [store, ...extraRoots].every((folder) => this.folders.includes(folder)) &&
      Object.entries(variables).every(([name, value]) => (env.variables[name] ?? null) === value)
    );
  }

  /** The store that a session was deleted from, even if no variable or setting names it now. */
  holding(location: string): S['store'] {
    const folder = this.description.folderOf(location);
    const holds = (store: S['store']): boolean =>
      store.twins.includes(folder) ||
      this.description.sessionPlaces(store).some((at) => at === location || isBelow(at, location));
    return this.all.find(holds) ?? this.unconfigured(folder);
  }

  /**
   * The stores that are not listed, but may share files with those that are: the usual ones while a
   * variable names others, their siblings, and those seen before.
   */
  async unlisted(seen: readonly string[]): Promise<S['store'][]> {
    const usual = this.description.folders({ ...this.setup.env, variables: {} });
    const folders = unique([...usual, ...seen, ...(await siblingsOf([...usual, ...this.folders]))]);
    return folders.filter((folder) => !this.folders.includes(folder)).map(this.unconfigured);
  }

  private open(folder: string, origin: Store['origin']): S['store'] {
    const { env, processes } = this.setup;
    const store = { folder, origin, twins: [folder], env, processes };
    return this.description.open?.(store) ?? store;
  }
}

/** One look at its folder, and one at each place of its sessions. */
export async function lookAtStore<S extends SessionIn>(
  description: StoreDescription<S>,
  store: S['store'],
): Promise<Look<unknown>[]> {
  const top = await lookAtPath(store.folder);
  // Most agents are not installed, and nothing lies below a folder that is not there.
  const places = description
    .sessionPlaces(store)
    .filter((place) => top.is !== 'no' || !place.startsWith(store.folder + path.sep));
  return [top, ...(await Promise.all(places.map(lookAtPath)))];
}

/**
 * Wraps a function so that it runs once for each store in an operation. Only for reading sessions:
 * a change must look again once it holds the lock.
 */
export function oncePerStore<St extends Store, T>(read: (store: St) => T): (store: St) => T {
  const results = new WeakMap<St, T>();
  return (store) => {
    if (!results.has(store)) results.set(store, read(store));
    return results.get(store) as T;
  };
}
