import assert from 'node:assert/strict';
import path from 'node:path';
import { Linter } from 'eslint';
import typescript from 'typescript-eslint';
import { architecture } from '../../../scripts/lint/index.mjs';
import { PROJECT } from '../../../scripts/tools/shell';
import { KIND_ORDER } from '../../../src/core/parts/kinds';

/** What the rules say if this file of `src` has this text, and the others are as they are. */
function faults(file: string, text: string) {
  const config = [{ languageOptions: { parser: typescript.parser } }, ...architecture];
  return new Linter({ cwd: PROJECT })
    .verify(text, config, path.join(PROJECT, 'src', file))
    .map(({ message }) => message);
}

describe("the architecture's lint rules", () => {
  it('find a cycle, even of types alone or through other files', () => {
    for (const text of [
      "import type { Agent } from './agent';",
      "export type { Agent } from './agent';",
      "export type A = import('./agent').Agent;",
    ]) {
      assert.deepEqual(faults('model/part.ts', text), [
        'Import cycle: model/part.ts > model/agent.ts > model/part.ts',
      ]);
    }
    assert.deepEqual(faults('system/errors.ts', "import './presence';").length, 1);
    assert.deepEqual(faults('model/agent.ts', "import type { Part } from './part';"), []);
  });

  for (const [file, specifier, fault] of [
    ['system/new.ts', '../model/part', 'system may not import model'],
    ['model/new.ts', '../core/controls', 'model may not import core'],
    ['agents/codex/new.ts', '../dsh/places', 'agents/codex may not import agents/dsh'],
    ['agents/codex/new.ts', '../../core/parts/kinds', 'agents/codex may not import core/parts'],
    ['agents/kit/new.ts', '../codex', 'agents/kit may not import agents/codex'],
    ['core/purge/new.ts', '../../agents/kit/ids', 'core/purge may not import agents/kit'],
    ['core/catalog/new.ts', '../purge/purge', 'core/catalog may not import core/purge'],
    ['core/new.ts', '../machine', 'core may not import an entry point'],
    ['editor/new.ts', '../agents', 'editor may not import agents'],
    ['editor/new.ts', '../core/trash/payload', 'editor may not import core/trash'],
    ['cli/new.ts', '../editor/modal', 'cli may not import editor'],
    ['elsewhere/new.ts', '../model/part', 'elsewhere has no place among the layers'],
  ]) {
    it(`say that ${fault}`, () => {
      const found = faults(file, `import type { A } from '${specifier}';`);
      assert.equal(found.length, 1);
      assert.ok(found[0].startsWith(fault), found[0]);
    });
  }

  it('let an agent use the kit, the model and the system', () => {
    const text = "import '../kit/ids'; import '../../model/part'; import '../../system/look';";
    assert.deepEqual(faults('agents/codex/new.ts', text), []);
  });

  it('keep each kind of part to core/parts', () => {
    for (const kind of KIND_ORDER) {
      const text = `part.kind !== '${kind}'; ['${kind}'].includes(kind); switch (part.kind) { case '${kind}': }`;
      assert.equal(faults('core/purge/new.ts', text).length, 3, kind);
      assert.deepEqual(faults('core/parts/new.ts', text), []);
    }
  });
});
