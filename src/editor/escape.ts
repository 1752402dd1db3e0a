import { oneLine } from '../system/text';

// Titles and paths are untrusted, and each place in VS Code reads some syntax into plain strings.

/** Notifications turn `[text](command:…)` into a link. */
export function forNotification(text: string): string {
  return oneLine(text).replaceAll('](', '] (');
}

/** Pickers and labels turn `$(name)` into an icon. */
export function forLabel(text: string): string {
  return oneLine(text).replaceAll('$(', '$\u200b(');
}

export function forHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
