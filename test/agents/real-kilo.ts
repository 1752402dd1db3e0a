import type { TestHome } from '../support/home';
import type { Api } from './model/apis';
import { realOpenCode } from './opencode-driver';

/** It takes OpenCode's settings under its own name. */
export function realKilo(home: TestHome, api: Api = 'chat') {
  home.variables.KILO_TELEMETRY_LEVEL = 'off';
  return realOpenCode(home, api, { agent: 'kilo-code', name: 'kilo' });
}
