// Marks of our own, since the vendors' logos are theirs. The letters tell them apart without colour.

export interface AgentMark {
  letters: string;
  /** Dark enough for white letters, and light enough for a dark theme. */
  color: string;
}

export const AGENT_MARKS: Record<string, AgentMark> = {
  'claude-code': { letters: 'Cl', color: '#c2571f' },
  'copilot-cli': { letters: 'Cp', color: '#8250df' },
  'vscode-chat': { letters: 'VS', color: '#0f74c5' },
  codex: { letters: 'Cx', color: '#0d8267' },
  'gemini-cli': { letters: 'Ge', color: '#c2398a' },
  'kilo-code': { letters: 'Ki', color: '#6b7a00' },
  opencode: { letters: 'Oc', color: '#8a7000' },
  dsh: { letters: 'Ds', color: '#4a5fe0' },
  'llm-gateway': { letters: 'Gw', color: '#4f7f1c' },
  'lmstudio-mcp': { letters: 'Lm', color: '#0c7f94' },
  pi: { letters: 'Pi', color: '#cf3441' },
  continue: { letters: 'Co', color: '#a23fb5' },
  cline: { letters: 'Cn', color: '#56657a' },
  'roo-code': { letters: 'Ro', color: '#96572a' },
  'qwen-code': { letters: 'Qw', color: '#6b3fd4' },
};

/** The trash may hold a session of an agent that only a later release knows. */
export function markOf(agent: string): AgentMark {
  const letters = agent.replace(/[^a-z0-9]/gi, '').slice(0, 2) || '?';
  return Object.hasOwn(AGENT_MARKS, agent)
    ? (AGENT_MARKS[agent] as AgentMark)
    : { letters, color: '#6e7681' };
}

export function markSvg(agent: string): string {
  const { letters, color } = markOf(agent);
  return (
    '<svg xmlns="http://www.w3.org/2000/svg" class="mark" width="16" height="16" viewBox="0 0 16 16" aria-hidden="true">' +
    `<rect y="1" width="16" height="14" rx="3" fill="${color}"/>` +
    '<text x="8" y="11.5" text-anchor="middle" font-family="Arial, Liberation Sans, sans-serif" font-size="9.5" font-weight="bold" fill="#fff">' +
    `${letters}</text></svg>`
  );
}
