import assert from 'node:assert/strict';
import fs from 'node:fs';
import { sessionWithImages } from '../../fixtures/claude-images';
import { CodexStore } from '../../fixtures/codex';
import { answering, byId, verdicts, YES } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { append, read, write } from '../../support/files';
import { githubToken } from '../../support/keys';
import { runningClaude } from '../../support/running';
import { protectAll, trashOf } from '../../support/safety-net';

const linesOf = (file: string) => read(file).trimEnd().split('\n');

describe('Claude Code: shrinking', () => {
  it('drops old images and long output, and keeps every word, every link and the last three turns', async () => {
    const { store, registry } = claudeHome();
    const { id, transcript, outputs } = sessionWithImages(store);
    const [before, size] = [linesOf(transcript), (await registry.show({ id })).bytes];
    const person = answering('accepted');
    const [outcome] = (await registry.shrink({ select: byId(id) }, person)).outcomes;
    assert.equal(outcome.savedBytes, size - (await registry.show({ id })).bytes);
    assert.match(person.questions[0].message, /^Shrink 1 session by \d+ KB\?$/);

    const after = linesOf(transcript);
    assert.deepEqual(after.slice(-18), before.slice(-18));
    const skeleton = (line: string) =>
      line.match(/"(?:uuid|parentUuid|id|tool_use_id)":"[^"]+"|(?:Prompt|Answer) \d[a-z ]+/g);
    assert.deepEqual(after.map(skeleton), before.map(skeleton));
    const old = after.slice(0, -18).join('\n');
    assert.deepEqual(
      [
        old.includes('aW1hZ2V'),
        old.match(/An image of 30 KB removed/g)!.length,
        old.match(/Output of 32 KB removed/g)!.length,
      ],
      [false, 4, 4],
    );
    assert.deepEqual(
      outputs.map((file) => fs.statSync(file).size < 3000),
      [true, true, false, false, false],
    );
    assert.deepEqual(verdicts(await registry.shrink({ select: byId(id) }, YES)), [
      'session/nothing-to-change',
    ]);
  });

  it('drops the early images of one long turn too, and leaves an attached one a pixel', async () => {
    const { store, registry } = claudeHome();
    const { id, transcript } = sessionWithImages(store, { turns: 20, imageBytes: 300_000 });
    const [first, ...rest] = linesOf(transcript).filter((line) => !/"Prompt [1-9]/.test(line));
    const file = { base64: 'aW1hZ2Vp'.repeat(1000), type: 'image/jpeg' };
    const attachment = {
      type: 'attachment',
      timestamp: new Date(0),
      attachment: { content: { type: 'image', file } },
    };
    write(transcript, `${[first, JSON.stringify(attachment), ...rest].join('\n')}\n`);
    await registry.shrink({ select: byId(id) }, YES);
    assert.ok(fs.statSync(transcript).size < 7e6);
    assert.deepEqual(linesOf(transcript).slice(-25), rest.slice(-25));
    assert.match(linesOf(transcript)[1], /"base64":"iVBOR[^"]{50,100}","type":"image\/png"/);
  });

  it('puts the original in the trash, whole, as an earlier version that can take its place again', async () => {
    const { home, store, registry } = claudeHome();
    const { id } = sessionWithImages(store);
    const before = home.snapshot();
    const [{ deletionId }] = (await registry.shrink({ select: byId(id) }, YES)).outcomes;
    assert.deepEqual([await trashOf(home), await registry.claimNews()], [[[id, 'shrunk']], []]);
    assert.deepEqual(verdicts(await registry.restore(byId(deletionId!))), [
      'session/restore-conflict',
    ]);
    await registry.delete({ select: byId(id) });
    assert.deepEqual(verdicts(await registry.restore(byId(deletionId!))), ['restored']);
    assert.deepEqual(home.snapshot(), before);
  });

  it('is untouched by the purge of its original, which its own purge takes along', async () => {
    const { home, store, registry } = claudeHome();
    const [kept, purged] = [sessionWithImages(store), sessionWithImages(store)];
    const { outcomes } = await registry.shrink({ select: byId(kept.id, purged.id) }, YES);
    const shrunk = home.snapshot();
    assert.deepEqual(
      verdicts(await registry.purge({ select: byId(outcomes[0].deletionId!) }, YES)),
      ['purged'],
    );
    assert.deepEqual(home.snapshot(), shrunk);
    await registry.delete({ select: byId(purged.id), purge: true }, YES);
    assert.deepEqual(await trashOf(home), []);
  });

  it('stays protected, with one earlier version, in which a redaction reaches a key that only it has', async () => {
    const { home, store, registry } = claudeHome();
    const { id, outputs } = sessionWithImages(store);
    write(outputs[0], `${'x\n'.repeat(9000)}${githubToken()}\n${'x\n'.repeat(9000)}`);
    await protectAll(home);
    await registry.shrink({ select: byId(id) }, YES);
    assert.equal((await registry.show({ id })).protected, true);
    await protectAll(home);
    assert.deepEqual(await trashOf(home), [[id, 'shrunk']]);
    assert.equal(home.traces(githubToken()).length, 1);
    assert.deepEqual(verdicts(await registry.redact({ select: byId(id) }, YES)), ['redacted']);
    assert.deepEqual(home.traces(githubToken()), []);
  });

  it('changes nothing for a no, in use, changed since the question, in the trash, or of another agent', async () => {
    const { home, store, registry } = claudeHome();
    const [declined, open, changed, trashed] = [1, 2, 3, 4].map(() => sessionWithImages(store));
    const codex = CodexStore.in(home).thread();
    await runningClaude(home, store, { sessionId: open.id });
    await registry.delete({ select: byId(trashed.id) });
    const size = fs.statSync(open.transcript).size;
    assert.equal(
      (await registry.shrink({ select: byId(declined.id) }, answering('declined'))).confirmation,
      'declined',
    );
    const person = answering(
      async () => (append(changed.transcript, [{ type: 'mode' }]), 'accepted'),
    );
    assert.deepEqual(
      verdicts(
        await registry.shrink({ select: byId(changed.id, trashed.id, open.id, codex.id) }, person),
      ),
      [
        'session/rewrite-failed',
        'session/unsupported',
        'session/delete-live',
        'session/unsupported',
      ],
    );
    assert.ok(
      [declined, open, changed].every(({ transcript }) => fs.statSync(transcript).size >= size),
    );
    assert.deepEqual(await trashOf(home), [[trashed.id, undefined]]);
  });

  it('keeps a damaged line, and the output that a fork still reads', async () => {
    const { store, registry } = claudeHome();
    const session = sessionWithImages(store);
    store.forkKeepingPaths(session);
    const torn = linesOf(session.transcript)[4].slice(0, -50);
    write(session.transcript, `${torn}\n${read(session.transcript)}`);
    assert.deepEqual(verdicts(await registry.shrink({ select: byId(session.id) }, YES)), [
      'shrunk',
    ]);
    assert.deepEqual(
      [linesOf(session.transcript)[0] === torn, fs.statSync(session.outputs[0]).size],
      [true, 34_000],
    );
  });

  it('is offered by cleanup and storage for a large session, and shows the saving in a dry run', async () => {
    const { home, store } = claudeHome();
    const { id } = sessionWithImages(store, { imageBytes: 600_000 });
    for (const verb of ['cleanup', 'storage'])
      assert.ok((await home.cli(verb)).stdout.includes(`session-registry shrink ${id}`));
    assert.match(
      (await home.cli('shrink', id, '--dry-run')).stdout,
      /This would change:\n"Screens".*\n {2}5.0 MB smaller/,
    );
    assert.match(
      (await home.cli('shrink', id, '--yes')).stdout,
      /^Shrunk: "Screens".*\n {2}5.0 MB smaller\n {2}The original is in /,
    );
  });
});
