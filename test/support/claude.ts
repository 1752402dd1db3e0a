import type { RegistryOptions } from '../../src/core/registry';
import { ClaudeStore } from '../fixtures/claude-code';
import { newHome } from './home';

/** A throw-away home with an empty Claude Code store, and a registry on it. */
export function claudeHome(options: Partial<RegistryOptions> = {}) {
  const home = newHome();
  const store = new ClaudeStore(home.root);
  store.bystanders();
  const registry = home.registry(options);
  const ids = async (state: 'live' | 'tombstoned') =>
    (await registry.list({ state })).sessions.map(({ sessionId }) => sessionId);
  return { home, store, registry, live: () => ids('live'), trashed: () => ids('tombstoned') };
}
