import * as vscode from 'vscode';
import { groupBy } from '../../system/collections';
import { pickMany } from '../quick-pick';
import type { Grouping, Order } from './groups';
import type { Pane } from './pane';
import { iconOf } from './rows';
import { totalOf } from './sizes';

const GROUPINGS: Record<Grouping, string> = {
  project: 'Project',
  agent: 'Agent',
  date: 'Date',
  none: 'Nothing',
};
const ORDERS: Record<Order, string> = { date: 'Date', size: 'Size', title: 'Title' };
/** A context key, and the command that Escape runs while it is set. */
const TYPING = 'sessionRegistry.typingFilter';
const CANCEL_TYPING = '_sessionRegistry.cancelFilter';

async function choose<K extends string>(
  labels: Record<K, string>,
  current: K,
  placeHolder: string,
): Promise<K | undefined> {
  const items = (Object.keys(labels) as K[]).map((key) => ({
    label: labels[key],
    description: key === current ? 'current' : undefined,
    key,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.key;
}

function nameOf({ isTrash }: Pane): string {
  return isTrash ? 'the Trash' : 'sessions';
}

export async function chooseGrouping(pane: Pane): Promise<void> {
  const grouping = await choose(GROUPINGS, pane.layout.grouping, `Group ${nameOf(pane)} by`);
  if (grouping) await pane.setLayout({ grouping });
}

export async function chooseOrder(pane: Pane): Promise<void> {
  const order = await choose(ORDERS, pane.layout.order, `Sort ${nameOf(pane)} by`);
  if (order) await pane.setLayout({ order });
}

/** Offers only the agents that have sessions. */
export async function chooseAgents(pane: Pane): Promise<void> {
  const items = [...groupBy(await pane.all(), ({ agentName }) => agentName)].map(
    ([label, own]) => ({
      label,
      iconPath: iconOf(own[0]?.agent ?? ''),
      description: totalOf(own),
      picked: pane.filter.agents?.includes(label),
    }),
  );
  const picked = await pickMany(items, { placeholder: 'Show the sessions of' });
  const agents = picked?.length ? picked.map(({ label }) => label) : undefined;
  if (picked) pane.setFilter({ ...pane.filter, agents });
}

/**
 * The tree follows each key, and the filter stays on Enter or on a click elsewhere. Escape brings the
 * earlier one back. VS Code closes the box alike for Escape and a click, so that key is bound.
 */
export function typeFilter(pane: Pane): void {
  const before = pane.filter;
  const box = vscode.window.createInputBox();
  box.prompt = `Show the sessions${pane.isTrash ? ' in the Trash' : ''} with this text in their title, project or ID`;
  box.value = before.query ?? '';
  const cancelling = vscode.commands.registerCommand(CANCEL_TYPING, () => {
    pane.setFilter(before);
    box.hide();
  });
  box.onDidChangeValue((query) => pane.setFilter({ ...before, query: query || undefined }));
  box.onDidAccept(() => box.hide());
  box.onDidHide(() => {
    void vscode.commands.executeCommand('setContext', TYPING, false);
    cancelling.dispose();
    box.dispose();
  });
  void vscode.commands.executeCommand('setContext', TYPING, true);
  box.show();
}
