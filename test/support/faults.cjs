// The one seam for faults: every call that changes a file or a database passes through `intercept`.
// Preloaded with KILL_AT=N, it kills its process just before the Nth such call.
// With PAUSE_ON=FD, it writes a byte to that descriptor before each, and waits for one in return.
const fs = process.getBuiltinModule('node:fs/promises');

const { lstatSync, readSync, writeSync } = process.getBuiltinModule('node:fs');

const ON_MODULE =
  'appendFile chmod copyFile link lutimes mkdir open rename rm rmdir symlink truncate unlink utimes writeFile';
const ON_HANDLE = 'chmod sync write writeFile';

/** Calls `before` ahead of each change, which fails if `before` throws. Returns the undo. */
function intercept(before) {
  const undo = [];
  const wrap = (owner, name) => {
    const original = owner[name];
    owner[name] = async function (...args) {
      const onlyReads = name === 'open' && (args[1] ?? 'r') === 'r';
      if (!onlyReads) before(name, args[0]);
      const result = await original.apply(this, args);
      if (name === 'open') for (const method of ON_HANDLE.split(' ')) wrap(result, method);
      return result;
    };
    undo.push(() => (owner[name] = original));
  };
  for (const name of ON_MODULE.split(' ')) wrap(fs, name);
  const { DatabaseSync, StatementSync } = process.getBuiltinModule('node:sqlite');
  for (const [owner, name] of [
    [DatabaseSync.prototype, 'exec'],
    [StatementSync.prototype, 'run'],
  ]) {
    const original = owner[name];
    owner[name] = function (...args) {
      if (!/^PRAGMA/.test(name === 'exec' ? args[0] : '')) before(name, args[0]);
      return original.apply(this, args);
    };
    undo.push(() => (owner[name] = original));
  }
  return () => undo.reverse().forEach((step) => step());
}

/** To die before such a call is to die before the next. */
function changesNothing(name, target) {
  const isThere = () => lstatSync(target, { throwIfNoEntry: false }) !== undefined;
  return name === 'sync' || (name === 'mkdir' && isThere()) || (name === 'unlink' && !isThere());
}

const { KILL_AT, PAUSE_ON } = process.env;
let calls = 0;

/** A timer touches each lock that is held, so a slow run would count more steps than a quick one. */
const isHeartbeat = (name, target) =>
  name === 'utimes' && /(?:\.lock$|[\\/]locks[\\/])/.test(target);

function beforeChange(name, target) {
  if (changesNothing(name, target) || isHeartbeat(name, target)) return;
  if (++calls === Number(KILL_AT)) process.kill(process.pid, 'SIGKILL');
  if (!PAUSE_ON) return;
  writeSync(Number(PAUSE_ON), '.');
  readSync(Number(PAUSE_ON), Buffer.alloc(1));
}

if (KILL_AT || PAUSE_ON) intercept(beforeChange);

module.exports = { changesNothing, intercept };
