import { confirmAbsent, pidExists, withOwnProcess } from './proof';
import { ONLY_NEW, RecentAnswers, recently } from './recent-answers';
import type { ProcessTable, RunningProgram } from './table';

/** `running` is absent for a process that has ended and is still listed. */
export interface Row {
  pid: number;
  running?: RunningProgram;
}

/**
 * For systems where only a program can list the processes. One list serves many questions, since
 * whether a pid still exists can be asked without it.
 */
export function fromList(list: () => Promise<Row[]>): Pick<ProcessTable, 'all' | 'find'> {
  const answers = new RecentAnswers();
  const rows = (since: number): Promise<Row[]> =>
    answers.get('list', since, async () => withOwnProcess(await list()));
  return {
    all: async (since = recently()) =>
      (await rows(since)).flatMap(({ pid, running }) => (running && pidExists(pid) ? running : [])),
    async find(pid, since = recently()) {
      const rowFrom = async (moment: number): Promise<Row | undefined> =>
        (await rows(moment)).find((row) => row.pid === pid);
      // It may have begun after the list was made.
      const row = (await rowFrom(since)) ?? (await rowFrom(ONLY_NEW));
      return row ? row.running : confirmAbsent(pid, 'the list of processes');
    },
  };
}
