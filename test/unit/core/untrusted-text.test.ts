import assert from 'node:assert/strict';
import { forHtml, forLabel, forNotification } from '../../../src/editor/escape';
import { answering, byId } from '../../support/answers';
import { claudeHome } from '../../support/claude';
import { HOSTILE } from '../../support/hostile';

// eslint-disable-next-line no-control-regex -- these are what must not get through
const STEERS = /[\u0000-\u0009\u000b-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/;

describe('text from a session', () => {
  it('cannot steer a terminal or add a line, from a title or a project', async () => {
    const { home, store } = claudeHome();
    const { id } = store.session({ title: HOSTILE, cwd: `/work/${HOSTILE}` });
    assert.equal((await home.cli('list')).stdout.split('\n').length, 5);
    for (const args of [
      ['list'],
      ['show', id],
      ['delete', '--all', '--dry-run'],
      ['delete', id],
      ['list', '--trash'],
      ['doctor'],
      ['show', HOSTILE],
      ['restore', HOSTILE],
    ]) {
      const { stdout, stderr } = await home.cli(...args);
      assert.doesNotMatch(stdout + stderr, STEERS, args[0]);
      assert.doesNotMatch(stdout + stderr, /^"Harmless"/m, args[0]);
    }
  });

  it('cannot fake a line of a confirmation', async () => {
    const { store, registry } = claudeHome();
    const { id } = store.session({ title: HOSTILE });
    const person = answering('declined');
    await registry.delete({ select: byId(id), purge: true }, person);
    const [line, ...more] = person.questions[0].lines;
    assert.deepEqual(more, []);
    assert.match(
      line,
      new RegExp(
        `^"(?:[^"\\\\\\n]|\\\\.)*" · Claude Code · ${id} · last used [\\d :-]+ · [\\d.]+ K?B$`,
      ),
    );
  });

  it('makes no link, icon or markup in the editor', () => {
    assert.doesNotMatch(forNotification(HOSTILE), /\]\(/);
    assert.doesNotMatch(forLabel(HOSTILE), /\$\(/);
    assert.doesNotMatch(forHtml(HOSTILE), /[<>"]/);
  });
});
