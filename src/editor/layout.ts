import * as vscode from 'vscode';
import { groupBy } from '../system/collections';
import type { Grouping } from './groups';
import { totalOf } from './rows';
import type { Services } from './services';

const GROUPINGS: Record<Grouping, string> = { project: 'Project', agent: 'Agent', date: 'Date' };

export async function chooseGrouping({ views }: Services): Promise<void> {
  const items = (Object.keys(GROUPINGS) as Grouping[]).map((grouping) => ({
    label: GROUPINGS[grouping],
    description: grouping === views.layout.grouping ? 'current' : undefined,
    grouping,
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: 'Group sessions by' });
  if (picked) await views.setLayout({ grouping: picked.grouping });
}

/** Offers only the agents that have sessions. */
export async function chooseAgents({ views, model }: Services): Promise<void> {
  const items = [...groupBy(await model.live(), ({ agentName }) => agentName)].map(
    ([label, own]) => ({
      label,
      description: totalOf(own),
      picked: views.layout.agents?.includes(label),
    }),
  );
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: 'Show the sessions of',
    canPickMany: true,
  });
  if (picked)
    await views.setLayout({
      agents: picked.length > 0 ? picked.map(({ label }) => label) : undefined,
    });
}
