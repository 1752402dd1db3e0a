import { codeOf } from '../errors';

// A process that an answer leaves out may still run. These tell an absence from a poor answer.

const LARGEST_PID = 2 ** 31 - 1;

/** Asks the kernel itself, which hides no process from a signal. */
export function ownerOf(pid: number): 'nobody' | 'us' | 'another user' {
  if (!Number.isInteger(pid) || pid <= 0 || pid > LARGEST_PID) return 'nobody';
  try {
    process.kill(pid, 0);
    return 'us';
  } catch (error) {
    return codeOf(error) === 'ESRCH' ? 'nobody' : 'another user';
  }
}

/** A quick first look that saves starting `ps` or PowerShell for a process that is gone. */
export function pidExists(pid: number): boolean {
  return ownerOf(pid) !== 'nobody';
}

/** For a pid that `source` did not show. Throws unless there is no such process. */
export function confirmAbsent(pid: number, source: string): undefined {
  if (pidExists(pid)) throw new Error(`process ${pid} exists, but ${source} does not show it`);
  return undefined;
}

/** Throws for a list of all processes that lacks the one that is known to run. */
export function withOwnProcess<P extends { pid: number }>(all: P[]): P[] {
  if (all.some(({ pid }) => pid === process.pid)) return all;
  throw new Error('the list of processes is incomplete');
}

/** The lines of an answer that are not blank. Throws if the last is cut off. */
export function wholeLines(answer: string, source: string): string[] {
  if (answer !== '' && !answer.endsWith('\n'))
    throw new Error(`the answer of ${source} is cut off`);
  return answer.split(/\r?\n/).filter((line) => line.trim() !== '');
}

/** It does not quote the answer: a command line may hold a prompt or a key. */
export function garbled(source: string): Error {
  return new Error(`the answer of ${source} cannot be understood`);
}
