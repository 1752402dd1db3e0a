/**
 * Version 0.1 does not log which call began a subagent. So the first call with some prompt is paired
 * with that session's first subagent that got the prompt, and so on. Builds a function that gives
 * the calls, or the subagents, in order the ids by which they pair.
 */
export function taskNamer(): (parentId: string | undefined, prompt: string) => string {
  const counts = new Map<string, number>();
  return (parentId, prompt) => {
    const task = `${parentId} ${prompt}`;
    const count = (counts.get(task) ?? 0) + 1;
    counts.set(task, count);
    return `${count} ${task}`;
  };
}
