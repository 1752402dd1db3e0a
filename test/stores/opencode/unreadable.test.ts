import { OpenCodeStore } from '../../fixtures/opencode';
import { OpenCode2Store } from '../../fixtures/opencode-2';
import type { TestHome } from '../../support/home';
import { needs } from '../../support/needs';
import { assertNeverBolder } from '../../support/never-bolder';
import { idleProcess } from '../../support/running';
import type { Scene } from '../../support/scenes';

/** The session in use is one that the service works on. Only the service's file tells that it runs. */
function sceneIn(home: TestHome, store: OpenCode2Store, leftover?: string): Scene {
  store.fullSession2('live');
  return {
    session: () => store.newSession().id,
    empty: store.newSession({ blank: true }).id,
    leftover,
    async open() {
      const { pid } = await idleProcess(home);
      store.recordService(pid);
      return { id: store.newSession({ row: { time_suspended: 1, time_busy: 1 } }).id, pid };
    },
  };
}

const SCENES: Record<string, (home: TestHome) => Scene> = {
  'a fresh store': (home) => sceneIn(home, new OpenCode2Store(home.root)),
  'an upgraded store'(home) {
    const old = new OpenCodeStore(home.root);
    const [gone] = [old.session(), old.session()];
    const store = new OpenCode2Store(home.root).upgrade();
    store.ownDelete(gone.id);
    store.session({ title: 'Made by 1.x since' });
    return sceneIn(home, store, gone.id);
  },
};

describe('OpenCode 2: any one file, folder, table or probe that is unreadable', () => {
  for (const [name, build] of Object.entries(SCENES))
    it(`adds nothing to Clean Up and lifts no refusal, in ${name}`, async function () {
      needs('/proc');
      this.timeout(900_000);
      await assertNeverBolder('opencode', build);
    });
});
