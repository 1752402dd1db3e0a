import assert from 'node:assert/strict';
import type { CodeServer } from '../../scripts/tools/code-server';
import type { Installs } from '../../scripts/tools/installs';

/** The programs that `scripts/test.ts` has installed for a suite. */
export interface TestTools {
  codeServer?: CodeServer;
  chromium?: string;
  desktop?: string;
  /** The folder of `initdb` and `postgres`. */
  postgres?: string;
  installs?: Installs;
  /** PowerShell 7. */
  powershell?: string;
  agents?: Record<string, string>;
  /** Set when Windows' Node runs the tests on Linux. */
  underWine?: boolean;
}

export const tools: TestTools = JSON.parse(process.env.TEST_TOOLS ?? '{}');

export function tool<K extends keyof TestTools>(name: K) {
  const found = tools[name];
  assert.ok(found, `This suite needs ${name}. Run it through scripts/test.ts.`);
  return found;
}
