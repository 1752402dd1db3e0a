import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { RegistryClient } from '../../../src/ipc/worker/client';
import { isAbort } from '../../../src/system/errors';
import { claudeHome } from '../../support/claude';
import { CLI } from '../../support/home';

describe('the registry in its worker thread', () => {
  it('throws errors that can be told apart without reading their message', async () => {
    const { home, store } = claudeHome();
    const { variables, tmpdir, platform, hostname } = home.env;
    const client = new RegistryClient({
      script: path.join(path.dirname(CLI), 'worker.js'),
      machine: { home: home.root, variables, tmpdir, platform, hostname },
      log: () => undefined,
      onChange: () => undefined,
    });
    home.onDispose(() => client.dispose());
    await assert.rejects(client.registry.show({ id: 'nothing' }), { code: 'session/not-found' });
    const [ref, file] = [{ id: store.session().id }, home.path('export.md')];
    const signal = AbortSignal.abort();
    await assert.rejects(
      client.registry.export({ refs: [ref], to: file, format: 'markdown' }, { signal }),
      isAbort,
    );
    assert.ok(!fs.existsSync(file));
  });
});
