import { once } from 'node:events';
import { nameOf } from '../core/wording';
import { withMaskedTitles } from '../system/masking';
import { findProgram } from '../system/run';
import { oneLine } from '../system/text';
import { withProgress } from './progress';
import { onlyRefOf, refsOf } from './selection';
import { EXIT, type Command } from './surroundings';

export const resume: Command = async ({ registry, env, terminal }, ids, flags) => {
  const { sessionId: id, agent, location, cwd } = await registry.locate(onlyRefOf(ids, flags));
  const resumption = await registry.resumption({ id, agent, location });
  if (!('program' in resumption)) {
    const advice = 'advice' in resumption ? resumption.advice : 'Open it in its editor.';
    return { status: EXIT.nothingDone, json: { advice }, text: () => [], notes: [advice] };
  }
  const { program, args, variables = {}, unset = [] } = resumption;
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  const conditions = [cwd ? `In ${cwd}` : [], unset.map((name) => `without ${name}`)].flat();
  const command = [...settings, program, ...args].join(' ');
  const spelled = oneLine(conditions.length > 0 ? `${conditions.join(', ')}: ${command}` : command);
  if (flags.json || flags.dryRun)
    return { status: EXIT.done, json: { ...resumption, cwd }, text: () => [spelled] };
  const file = findProgram(env, program);
  if (!file) throw new Error(`${program} is not on the PATH. ${spelled}`);
  terminal.errors.write(`${spelled}\n`);

  const { default: spawn } = await import('cross-spawn');
  // Ctrl+C is the agent's to answer. The launcher's variable would turn an editor that it starts into Node.
  const ignore = (): void => undefined;
  process.on('SIGINT', ignore);
  const dropped = [...unset, 'ELECTRON_RUN_AS_NODE'].map((name) => [name, undefined] as const);
  const child = spawn(file, args, {
    cwd: cwd ?? undefined,
    stdio: 'inherit',
    env: { ...env.variables, ...variables, ...Object.fromEntries(dropped) },
  });
  const ended = await once(child, 'exit').finally(() => process.off('SIGINT', ignore));
  return { status: ended[0] === 0 ? EXIT.done : EXIT.nothingDone, text: () => [] };
};

export const rename: Command = async ({ registry, terminal }, ids, { title = '', ...flags }) => {
  const request = { ref: onlyRefOf(ids, flags), title };
  const before = await withMaskedTitles(await registry.planRename(request));
  if (flags.dryRun) {
    const text = (): string[] => [`Dry run. This would rename ${nameOf(before)}.`];
    return { status: EXIT.done, json: { planned: [before] }, text };
  }
  const renamed = await withProgress(terminal, () => registry.rename(request));
  const note = `Only Session Registry shows this name. ${before.agentName} keeps its own.`;
  return {
    status: EXIT.done,
    json: { sessionId: before.sessionId, agent: before.agent, renamed },
    text: () => [`Renamed: ${nameOf(before)}`],
    notes: renamed === 'label' && title.trim() ? [note] : [],
  };
};

function pinning(pinned: boolean): Command {
  return async ({ registry, terminal }, ids, flags) => {
    const { dryRun } = flags;
    const request = { refs: refsOf(ids, flags), pinned, dryRun };
    const sessions = await withMaskedTitles(
      await withProgress(terminal, () => registry.pin(request)),
    );
    const verb = pinned ? ['Pinned', 'Would pin'] : ['Unpinned', 'Would unpin'];
    return {
      status: EXIT.done,
      json: dryRun ? { planned: sessions } : { sessions },
      text: () => sessions.map((session) => `${verb[dryRun ? 1 : 0]}: ${nameOf(session)}`),
    };
  };
}

export const pin = pinning(true);
export const unpin = pinning(false);
