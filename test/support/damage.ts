import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import type { Session } from '../../src/model/result';
import { verdicts } from './answers';
import type { Subject } from './every-step';
import { filesBelow, symlink } from './files';
import { newHome, type TestHome } from './home';
import { needs } from './needs';

const join = (...pieces: (Buffer | string)[]) =>
  Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
const firstLineEnd = (bytes: Buffer) => bytes.indexOf('\n') + 1;

/** What happens to people's transcripts. Those marked `harmless` must not even change the title. */
const DAMAGES: Record<string, { apply(bytes: Buffer): Buffer; harmless?: boolean }> = {
  torn: { apply: (bytes) => bytes.subarray(0, Math.floor(bytes.length * 0.6)) },
  empty: { apply: () => Buffer.alloc(0) },
  binary: { apply: () => Buffer.from(Array.from({ length: 5000 }, (_, n) => (n * 131) % 256)) },
  'followed by a run of NULs': { apply: (bytes) => join(bytes, Buffer.alloc(9000)) },
  'saved with CRLF and a BOM': {
    harmless: true,
    apply: (bytes) => join('\ufeff', bytes.toString().replaceAll('\n', '\r\n')),
  },
  'holding a 13 MB line': {
    apply: (bytes) =>
      join(
        bytes.subarray(0, firstLineEnd(bytes)),
        `{"pad":"${'x'.repeat(13e6)}"}\n`,
        bytes.subarray(firstLineEnd(bytes)),
      ),
  },
};

/** Builds the subject, and finds the files that hold its conversation. */
async function prepare(build: (home: TestHome) => Subject) {
  const home = newHome();
  const subject = build(home);
  const registry = home.registry();
  const shown = await registry.show({ id: subject.id });
  const isMain = (file: string) =>
    file === shown.location ||
    (path.dirname(file) === shown.location &&
      /(\.(jsonl|zstd|yaml)|(messages|_history)\.json)$/.test(file));
  const owned = shown.footprint.filter(({ kind }) => kind === 'owned').map((part) => part.path);
  const files = owned
    .flatMap((file) => (fs.lstatSync(file).isDirectory() ? filesBelow(file) : file))
    .filter(isMain);
  assert.ok(files.length > 0, 'the session has no main file');
  const listed = async () => {
    const { sessions, warnings } = await registry.list();
    assert.deepEqual(warnings, []);
    const session = sessions.find(
      ({ sessionId, location }) => sessionId === subject.id || location === shown.location,
    );
    assert.ok(session?.title && session.title.length <= 200, 'it is not listed with a title');
    return session;
  };
  const change = async (session: Session, between = () => {}) => {
    const { outcomes } = await registry.delete({
      select: [{ id: session.sessionId, location: session.location }],
    });
    assert.equal(outcomes[0].outcome, 'deleted', outcomes[0].reason);
    assert.deepEqual(
      files.filter((file) => fs.existsSync(file)),
      [],
    );
    between();
    assert.deepEqual(verdicts(await registry.restore([{ id: outcomes[0].deletionId! }])), [
      'restored',
    ]);
  };
  return { home, subject, registry, shown, files, listed, deleteAndRestore: change };
}

/** Calls `before` ahead of each opening of a file. Returns the undo. */
function beforeEachOpen(before: (file: string) => unknown) {
  const openers = [
    [fs, 'openSync'],
    [fs, 'readFileSync'],
    [fs.promises, 'open'],
    [fs.promises, 'readFile'],
  ] as const;
  const undo = openers.map(([owner, name]) => {
    const original = Reflect.get(owner, name);
    Reflect.set(owner, name, (...args: unknown[]) => (before(String(args[0])), original(...args)));
    return () => Reflect.set(owner, name, original);
  });
  return () => undo.forEach((step) => step());
}

/** For an agent whose sessions are files: whatever state they are in, they list, go and return. */
export function survivesDamage(build: (home: TestHome) => Subject) {
  for (const [name, { apply, harmless }] of Object.entries(DAMAGES)) {
    it(`is listed, deleted and restored when ${name}`, async () => {
      const { files, shown, listed, deleteAndRestore } = await prepare(build);
      const damaged = files.map((file) =>
        harmless && /\.zstd?$/.test(file) ? fs.readFileSync(file) : apply(fs.readFileSync(file)),
      );
      files.forEach((file, index) => fs.writeFileSync(file, damaged[index]));
      const session = await listed();
      if (harmless) assert.equal(session.title, shown.title);
      await deleteAndRestore(session);
      // A renewal may add to the end, or rename a broken file that the agent's sweep would destroy.
      files.forEach((file, index) => {
        const setAside = filesBelow(path.dirname(file)).filter((each) =>
          each.startsWith(`${file}.unreadable-`),
        );
        const returned = (fs.existsSync(file) ? [file] : setAside).map((each) =>
          fs.readFileSync(each),
        );
        assert.ok(
          returned.some((bytes) => bytes.subarray(0, damaged[index].length).equals(damaged[index])),
        );
      });
      await listed();
    });
  }

  it('is listed, deleted and restored at 10 GB, without being copied', async () => {
    needs('sparse files');
    const { files, listed, deleteAndRestore } = await prepare(build);
    const file = files.find((each) => !each.endsWith('.yaml'))!;
    fs.truncateSync(file, 10e9);
    const { ino } = fs.statSync(file);
    await deleteAndRestore(await listed());
    assert.equal(fs.statSync(file).ino, ino);
  });

  it('is left out, without a warning, when it vanishes in the middle of a listing', async () => {
    const { home, files, shown } = await prepare(build);
    fs.rmSync(home.path('.session-registry'), { recursive: true });
    const undo = beforeEachOpen(
      (file) => files.includes(file) && fs.rmSync(shown.location, { recursive: true, force: true }),
    );
    const { warnings, total } = await home.registry().list().finally(undo);
    assert.deepEqual([warnings, total > 0, fs.existsSync(shown.location)], [[], true, false]);
  });

  it('is listed whatever is spliced into it', async () => {
    const { files, listed } = await prepare(build);
    const originals = files.map((file) => fs.readFileSync(file));
    const noise = fc.oneof(
      fc.uint8Array({ maxLength: 40 }),
      fc.json({ maxDepth: 2 }).map(Buffer.from),
      fc.constantFrom('\n', '"', '\n{}\n', '\nnull\n').map(Buffer.from),
    );
    const splices = fc.array(fc.record({ at: fc.nat(), cut: fc.nat(30), noise }), { maxLength: 4 });
    const retyped = fc.array(
      fc.record({
        at: fc.nat(),
        value: fc.constantFrom('null', '[]', '{}', '-1', '1e308', '""', 'true', '[[{}]]'),
      }),
      { maxLength: 4 },
    );
    const property = fc.asyncProperty(splices, retyped, async (cuts, values) => {
      files.forEach((file, index) => {
        let bytes: Buffer = originals[index];
        // Well-formed records with a value of the wrong type get past the parser.
        for (const { at, value } of values) {
          const fields = [...bytes.toString('latin1').matchAll(/(?<=":\s?)(?:"[^"\\]*"|\d+)/g)];
          const field = fields[at % fields.length];
          if (field)
            bytes = join(
              bytes.subarray(0, field.index),
              value,
              bytes.subarray(field.index + field[0].length),
            );
        }
        for (const { at, cut, noise } of cuts) {
          bytes = join(
            bytes.subarray(0, at % (bytes.length + 1)),
            Buffer.from(noise),
            bytes.subarray((at % (bytes.length + 1)) + cut),
          );
        }
        fs.writeFileSync(file, bytes);
      });
      await listed();
    });
    await fc.assert(property, { seed: 20261225, numRuns: 150, endOnFailure: true });
  });
}

/** A store that people have moved elsewhere, leaving a link. */
export function worksThroughALink(build: (home: TestHome) => Subject) {
  it('is deleted and restored in a store that is itself a link', async () => {
    const home = newHome();
    const { id, state } = build(home);
    const registry = home.registry();
    const { agent } = await registry.show({ id });
    const [store] = (await registry.doctor()).agents.find((each) => each.agent === agent)!.stores;
    const folder = fs.statSync(store.path).isDirectory() ? store.path : path.dirname(store.path);
    const [before, elsewhere] = [state(), newHome().path('moved')];
    fs.renameSync(folder, elsewhere);
    symlink(elsewhere, folder, 'junction');
    const [{ outcome, reason }] = (await registry.delete({ select: [{ id }] })).outcomes;
    assert.deepEqual([outcome, reason], ['deleted', undefined]);
    assert.deepEqual(verdicts(await registry.restore([{ id }])), ['restored']);
    fs.unlinkSync(folder);
    fs.renameSync(elsewhere, folder);
    assert.deepEqual(state(), before);
  });
}
