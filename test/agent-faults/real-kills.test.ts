// The other sweeps replay the states in which a kill would leave a home. Here the process is really killed.
import assert from 'node:assert/strict';
import path from 'node:path';
import { sceneOf } from '../support/every-step';
import { newHome } from '../support/home';
import { pictureOf, putBack, type Picture } from '../support/saved-tree';
import { alone, SUBJECTS } from '../support/subjects';
import { killing, picturesOfRun } from '../support/sweep';

/** Each file with its size and whether it is a second name. Tokens, pids and times differ between runs. */
const outlineOf = (picture: Picture) =>
  [...picture]
    .filter(([place]) => !place.includes(path.join('.session-registry', 'cache')))
    .map(([place, { content, hardLinkTo }]) =>
      [
        place.replace(/[0-9a-fTZ-]{8,}/g, '#'),
        place.includes('.session-registry') ? '' : content?.length,
        hardLinkTo !== undefined,
      ].join(' '),
    )
    .sort();

describe('a process that is really killed', () => {
  it('leaves, at each step of a delete of files and rows, what the replay shows', async () => {
    const home = newHome();
    const trial = await sceneOf(
      'delete',
      alone('copilot-cli', SUBJECTS['copilot-cli'].build),
    )(home);
    const start = pictureOf(home.root);
    const pictures = await picturesOfRun(home, trial.args);
    for (const [index, picture] of pictures.entries()) {
      putBack(home.root, start);
      assert.equal(await killing(home, trial, index + 1), index < pictures.length - 1);
      assert.deepEqual(outlineOf(pictureOf(home.root)), outlineOf(picture), `At step ${index + 1}`);
    }
  });
});
