import { QwenStore } from '../../fixtures/qwen-code';
import { byId, YES } from '../../support/answers';
import { newHome } from '../../support/home';

export function setUp() {
  const home = newHome();
  const registry = home.registry();
  const purge = async (id: string) =>
    (await registry.delete({ select: byId(id), purge: true }, YES)).outcomes[0];
  return { home, registry, purge, store: new QwenStore(home) };
}
