import * as vscode from 'vscode';
import { groupBy } from '../../system/collections';
import type { Grouping, Order } from './groups';
import { totalOf } from './rows';
import type { Services } from '../services';

const GROUPINGS: Record<Grouping, string> = { project: 'Project', agent: 'Agent', date: 'Date' };
const ORDERS: Record<Order, string> = { date: 'Date', size: 'Size', title: 'Title' };

async function choose<K extends string>(
  labels: Record<K, string>,
  current: K,
  placeHolder: string,
): Promise<K> {
  const items = (Object.keys(labels) as K[]).map((key) => ({
    label: labels[key],
    description: key === current ? 'current' : undefined,
    key,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.key ?? current;
}

export async function chooseGrouping({ views }: Services): Promise<void> {
  await views.setLayout({
    grouping: await choose(GROUPINGS, views.layout.grouping, 'Group sessions by'),
  });
}

export async function chooseOrder({ views }: Services): Promise<void> {
  await views.setLayout({ order: await choose(ORDERS, views.layout.order, 'Sort sessions by') });
}

/** Offers only the agents that have sessions. */
export async function chooseAgents({ views, model }: Services): Promise<void> {
  const items = [...groupBy(await model.live(), ({ agentName }) => agentName)].map(
    ([label, own]) => ({
      label,
      description: totalOf(own),
      picked: views.filter.agents?.includes(label),
    }),
  );
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: 'Show the sessions of',
    canPickMany: true,
  });
  const agents = picked?.length ? picked.map(({ label }) => label) : undefined;
  if (picked) views.setFilter({ ...views.filter, agents });
}

/** The tree follows each key. Escape brings the earlier filter back. */
export async function typeFilter({ views }: Services): Promise<void> {
  const before = views.filter;
  const apply = (query = before.query): undefined => void views.setFilter({ ...before, query });
  const prompt = 'Show the sessions with this text in their title, project or ID';
  apply(await vscode.window.showInputBox({ prompt, value: before.query, validateInput: apply }));
}
