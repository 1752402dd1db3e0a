import type { JsonObject } from '../system/json';
import type { Part, PartOf, RowSelector } from './part';
import type { Remaining } from './result';
import type { TrashedSession } from './session';

// What an agent says about moving a session: to another project folder, or to another machine.

/** One change to a store. Each can be repeated after a crash, and none overwrites. */
export type Step =
  /** Unless the file is there. */
  | { does: 'make-file'; path: string; text: string }
  /** Unless the table has a row with its key. */
  | { does: 'add-row'; path: string; table: string; row: Record<string, string | number> }
  /** In those of the part's records whose `field` names the path `from`. */
  | {
      does: 'set-path';
      part: PartOf<'lines'> | PartOf<'entries'>;
      field: string;
      from: string;
      to: string;
    }
  /** To the same list in the file `to`, which is made from the JSON `empty` if it is missing. */
  | { does: 'move-entries'; part: PartOf<'entries'>; to: string; empty: string }
  | { does: 'move'; path: string; to: string }
  /** The start of a file or, if `from` or `to` is empty, its end. It keeps its time, or gets `modifiedAt`. */
  | { does: 'replace'; path: string; offset: number; from: Buffer; to: Buffer; modifiedAt?: number }
  /** A table or column that the database lacks is left out. */
  | {
      does: 'update';
      path: string;
      table: string;
      set: Record<string, string | null>;
      where: Record<string, string>;
    };

/** The journal keeps these for an undo, so they hold no text. */
export type ProjectStep = Extract<Step, { does: 'move' | 'move-entries' }>;

export interface FolderMove {
  from: string;
  to: string;
  /** Where a path in or below `from` is now. `undefined` for any other. */
  follow: (path: string) => string | undefined;
}

/** Thrown for a session that is stored in a way which cannot be moved. It says what to do instead. */
export class Immovable extends Error {}

/** A session's footprint, and those parts of it that a step can name. */
export interface MovingParts {
  all: readonly Part[];
  owned: readonly PartOf<'owned'>[];
  lines: readonly PartOf<'lines'>[];
  entries: readonly PartOf<'entries'>[];
}

/** Plans one batch. */
export interface Relinker<S> {
  /**
   * What gives a session, or a subagent that is stored as one, the folder `to`. It is asked again after
   * a crash, when some of the steps are done. Files move in the order given, so the main one comes last.
   */
  session(
    session: S,
    parts: MovingParts,
    to: string,
  ): Promise<{ steps: Step[]; left?: Remaining[] }>;
  /** What moves the project's memory, and whatever else belongs to no one session. */
  project?(moving: readonly S[], staying: readonly S[]): Promise<ProjectStep[]>;
}

/** A session as an archive names it. Nothing in it is to be trusted. */
export interface Carried {
  sessionId: string;
  subagents: string[];
  /** The folder that it had. */
  cwd: string | null;
  /** Those of all its parts. */
  places: string[];
}

export interface Carrying {
  /** A part's name in an archive, which is the same on every machine. `undefined` if it has none. */
  placeOf(path: string, location: string): string | undefined;
  /** The rows that a session needs but shares with others, and which are therefore in no footprint. */
  sharedRows?(session: TrashedSession, database: string): Promise<RowSelector[]>;
  /** Builds a function, for one batch, that says how a session enters the main store and a project. */
  landings(): (session: Carried, project: string | null) => Landing | Promise<Landing>;
}

export interface Landing {
  /**
   * The part that a place becomes, selectors and all. This is the list of what an archive may hold:
   * a pack leaves out any other place, and an unpack refuses the session for one.
   */
  partAt(place: string): Part | undefined;
  /** A file inside one of its folders that is no part of the session, such as a lock. */
  omits?: (name: string) => boolean;
  /** Looks at the session before anything is written. Throws if it is not what it says it is. */
  adapt(session: TrashedSession): Promise<Adaptation>;
}

export interface Adaptation {
  /** A `replace` names the file that `locate` gave. */
  steps?: Extract<Step, { does: 'make-file' | 'add-row' | 'replace' }>[];
  /** The parts that must not be stored, each with the reason. */
  without?: Remaining[];
  /** A row as it is to be stored. `undefined` leaves it out. */
  row?: (table: string, row: JsonObject) => JsonObject | undefined;
  record?(record: JsonObject): JsonObject;
  /** Whether one of the `sharedRows` is sound. */
  isSharedRow?: (table: string, row: JsonObject) => boolean;
}
