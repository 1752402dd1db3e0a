/** What tells OpenCode from a program that is built from its code, and so keeps sessions as it does. */
export interface Distribution {
  id: string;
  name: string;
  /** Its command, which also names its folders, its database, and `.<command>` in a project. */
  command: string;
  /** The variable that names another database. */
  databaseVariable: string;
  /** The names of other release channels' databases. */
  channelDatabase: RegExp;
  /** The databases in its data folder that hold no sessions. */
  sideDatabases: string[];
  /** Its own tables of sessions' rows with the column that names the session, parents first. */
  ownTables: Record<string, string>;
  /** The source of a pattern for its program's name, without `.exe`. */
  program: string;
  /** Its own commands that take sessions of any project. */
  ownServers: string[];
  /** Its own commands that hold no session. */
  ownErrands: string[];
  /** Fits the versions that `doctor` need not warn of. */
  testedReleases: RegExp;
}
