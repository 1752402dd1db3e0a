import assert from 'node:assert/strict';
import { contributes } from '../../package.json';

describe("the manifest's commands", () => {
  it('has one title with both words of "Delete Session", since the palette puts a recent match first', () => {
    const matching = contributes.commands.filter(({ title }) => /delete.*session/i.test(title));
    assert.deepEqual(
      matching.map(({ command }) => command),
      ['sessionRegistry.delete'],
    );
  });

  it('has no submenu of more than seven', () => {
    const menus: Record<string, unknown[]> = contributes.menus;
    assert.deepEqual(
      contributes.submenus.filter(({ id }) => menus[id].length > 7),
      [],
    );
  });
});
