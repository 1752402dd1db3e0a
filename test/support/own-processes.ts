import type { ProcessTable } from '../../src/system/processes/table';

/**
 * The real process table, without the processes that other tests have started. Test files run side by
 * side, and one's stand-in for an agent would otherwise make another's sessions look open.
 */
export function onlyOwnProcesses(table: ProcessTable, started: ReadonlySet<number>): ProcessTable {
  return {
    ...table,
    async all(since) {
      const all = await table.all(since);
      const parents = new Map(all.map(({ pid, parentPid }) => [pid, parentPid]));
      const lineOf = (pid: number) => {
        const line = new Set([pid]);
        for (const each of line) if (parents.has(each)) line.add(parents.get(each)!);
        return [...line];
      };
      const ancestors = lineOf(process.pid);
      return all.filter(
        ({ pid }) => ancestors.includes(pid) || lineOf(pid).some((each) => started.has(each)),
      );
    },
  };
}
