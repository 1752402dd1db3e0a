import type { Catalog } from '../catalog/catalog';
import type { LiveEntry } from '../catalog/entry';
import { finder, type Filter, type SessionRef } from '../catalog/select';
import type { InUseOptions } from './in-use';

/** The sessions of a project, of a search or of a page of suggestions, as the person saw them. */
export interface Group {
  group: SessionRef[];
}

/** It says what the person asked for. Whether that needs a question is decided here. */
export interface DeleteRequest extends InUseOptions {
  /** Sessions that were named one by one, a group, or all that pass a filter. */
  select: SessionRef[] | Group | Filter;
  /** The ids of sessions to leave out. */
  except?: string[];
  /** It came through a way of deleting many, however few sessions it names. */
  bulk?: boolean;
  /** Purges them straight away. */
  purge?: boolean;
  /** The setting of that name: the person wants to be asked even about one closed session. */
  confirmDelete?: boolean;
  dryRun?: boolean;
}

/** The references of a request, or its filter. */
export function selectionOf({ select }: DeleteRequest): SessionRef[] | Filter {
  return 'group' in select ? select.group : select;
}

/** A bulk action skips pinned sessions, even if it comes to a single one. */
export function isBulk({ select, bulk = false }: DeleteRequest): boolean {
  return bulk || !Array.isArray(select) || select.length > 1;
}

/** Whether a delete that is no purge needs a yes. */
export function mustAsk(request: DeleteRequest, targets: readonly LiveEntry[]): boolean {
  const { select, confirmDelete = false } = request;
  const isFilter = !Array.isArray(selectionOf(request));
  if (isFilter || targets.length > 1) return true;
  // For one session in use, the question about its process is question enough.
  return ('group' in select || confirmDelete) && !targets[0]?.inUse;
}

/** Leftovers are never listed, so only a group, which may come from suggestions, can mean some. */
export function mayMeanLeftovers({ select }: DeleteRequest, catalog: Catalog): boolean {
  if (!('group' in select)) return false;
  const find = finder(catalog);
  return select.group.some((ref) => find(ref).live.length === 0);
}
