import * as vscode from 'vscode';

export interface PickOptions<T> {
  placeholder: string;
  /** Updates items in place, while the picker is open. Call `redraw` afterwards. */
  follow?: (items: readonly T[], redraw: () => void) => vscode.Disposable;
}

export async function pickOne<T extends vscode.QuickPickItem>(
  items: readonly T[],
  options: PickOptions<T>,
): Promise<T[] | undefined> {
  return pick(items, options, false);
}

/**
 * Resolves to the ticked items or, if none was ever ticked, the highlighted one. VS Code's own picker
 * gives nothing then.
 */
export function pickMany<T extends vscode.QuickPickItem>(
  items: readonly T[],
  options: PickOptions<T>,
): Promise<T[] | undefined> {
  return pick(items, options, true);
}

function pick<T extends vscode.QuickPickItem>(
  items: readonly T[],
  { placeholder, follow }: PickOptions<T>,
  canSelectMany: boolean,
): Promise<T[] | undefined> {
  const picker = vscode.window.createQuickPick<T>();
  Object.assign(picker, { placeholder, canSelectMany, items });
  picker.matchOnDescription = picker.matchOnDetail = picker.keepScrollPosition = true;
  const preselected = items.filter(({ picked }) => picked);
  if (canSelectMany) {
    // With tick boxes, VS Code highlights no row until an arrow key is pressed.
    Object.assign(picker, { selectedItems: preselected, activeItems: topMatch(items, '') });
    picker.onDidChangeValue((typed) => (picker.activeItems = topMatch(items, typed)));
  }
  const following = follow?.(items, () => {
    const { activeItems, selectedItems } = picker;
    Object.assign(picker, { items, activeItems, ...(canSelectMany && { selectedItems }) });
  });
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      const { selectedItems, activeItems, value } = picker;
      const isTicked = selectedItems.length > 0 || preselected.length > 0;
      const highlighted = activeItems.length > 0 ? activeItems : topMatch(items, value);
      if (!isTicked && highlighted.length === 0) return;
      resolve([...(isTicked ? selectedItems : highlighted)]);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      following?.dispose();
      picker.dispose();
    });
    picker.show();
  });
}

/** The item that VS Code lists first for this text, if any has it: by label, and else as they were given. */
function topMatch<T extends vscode.QuickPickItem>(items: readonly T[], typed: string): T[] {
  const sought = typed.trim().toLowerCase();
  if (sought === '') return items.slice(0, 1);
  const placeIn = (text = ''): number => text.toLowerCase().indexOf(sought);
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const byLabel = items
    .filter(({ label }) => placeIn(label) >= 0)
    .sort(
      (one, other) =>
        Math.sign(placeIn(one.label)) - Math.sign(placeIn(other.label)) ||
        compare(one.label, other.label),
    );
  const byRest = items.filter(
    ({ description, detail }) => placeIn(description) >= 0 || placeIn(detail) >= 0,
  );
  return [...byLabel, ...byRest].slice(0, 1);
}
